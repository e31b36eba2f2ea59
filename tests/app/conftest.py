import numpy as np
import pandas as pd
import pytest

from tests.app.bench import Bench


def orchard():
    """Three separate kinds of tree. The code tells the kind, and is no feature."""
    kind = np.arange(90) % 3
    centers = np.array([[10, 200, 5], [30, 200, 5], [30, 900, 9]])
    values = centers[kind] + np.random.default_rng(0).normal(size=(90, 3)) * [1, 30, 0.2]
    table = pd.DataFrame(values.round(2), columns=["height", "mass", "bark"])
    table.insert(0, "code", [f"{('ash', 'elm', 'oak')[k]}-{n}" for n, k in enumerate(kind)])
    return table


@pytest.fixture
def trees():
    return orchard()


@pytest.fixture
def bench(tmp_path, trees):
    bench = Bench(tmp_path)
    bench.write(trees)
    yield bench
    bench.store.close()
