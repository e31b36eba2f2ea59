from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest

from tests.app.bench import Bench
from tests.app.serving import PATIENCE, Server


def orchard(size=90, seed=0):
    """Three separate kinds of tree. The code tells the kind, and is no feature."""
    kind = np.arange(size) % 3
    centers = np.array([[10, 200, 5], [30, 200, 5], [30, 900, 9]])
    values = centers[kind] + np.random.default_rng(seed).normal(size=(size, 3)) * [1, 30, 0.2]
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


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("app")


@pytest.fixture(scope="session")
def server(home):
    server = Server(cwd=home)
    yield server
    server.kill()


@pytest.fixture
def tabs(browser, server):
    """Opens the app. No script may fail, no dialog open, and no request leave for another site."""
    context, noise = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.set_default_timeout(PATIENCE * 1000)
    context.on("weberror", lambda error: noise.append(error.error.stack))
    context.on("dialog", lambda dialog: (noise.append(dialog.message), dialog.dismiss()))
    context.on(
        "request", lambda sent: urlsplit(sent.url).hostname == "127.0.0.1" or noise.append(sent.url)
    )

    def open_tab():
        page = context.new_page()
        page.goto(server.address)
        return page

    yield open_tab
    context.close()
    assert not noise
