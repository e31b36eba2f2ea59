"""How often `protogrove predict` warns of drift, on fresh rows and on changed ones."""

import numpy as np
import pandas as pd
from common import names_in, run, show

import protogrove as pg


def drifts(old, news):
    """A model of the old rows, and its verdict on each table of new ones."""
    model = pg.cluster(old, n_clusters=(4, 8)).model
    return (pg.predict(model, new).drift for new in news)


def real(args):
    """The five tables: two models of half of each, and five draws of 100 other rows for each"""
    rng, found = np.random.default_rng(0), {}
    for name in names_in(args.data, "segments"):
        table = pd.read_csv(args.data / "segments" / f"{name}.csv")
        numbers = table.apply(pd.to_numeric, errors="coerce").drop(columns="ID", errors="ignore")
        column, verdicts = numbers.nunique().idxmax(), []
        for _ in range(2):
            old = table.sample(frac=0.5, random_state=rng)
            fresh = [table.drop(old.index).sample(100, random_state=rng) for _ in range(5)]
            changed = [
                new.assign(**{column: numbers[column] * by}) for by in (10, 2) for new in fresh
            ]
            verdicts.append(list(drifts(old, fresh + changed)))
        fresh, tenfold, twofold = (
            [d for own in verdicts for d in own[at : at + 5]] for at in (0, 5, 10)
        )
        found[name] = {
            "false alarms": sum(drift.detected for drift in fresh),
            "one column x 10, named first": named(tenfold, column),
            "x 2": named(twofold, column),
        }
    show(pd.DataFrame(found).T.rename_axis("of 10"))


def named(verdicts, column):
    return sum([change.name for change in drift.columns[:1]] == [column] for drift in verdicts)


def customers(count, rng):
    kind = rng.choice(4, count, p=[0.5, 0.3, 0.15, 0.05])
    return pd.DataFrame(
        {
            "spend": rng.lognormal(2 + kind, 0.8),
            "visits": rng.poisson(1 + 2 * kind),
            "age": np.where(rng.random(count) < 0.1, np.nan, rng.normal(30 + 8 * kind, 7)),
            "plan": pd.Categorical.from_codes((kind + (rng.random(count) < 0.2)) % 4, list("abcd")),
            "town": pd.Categorical.from_codes(rng.integers(60, size=count), range(60)),
        }
    )


def large(args):
    """Generated customers: a million fresh rows against models of few rows and of many"""
    rng = np.random.default_rng(0)
    for size in (100, 1_000, 100_000):
        verdicts = (next(drifts(customers(size, rng), [customers(10**6, rng)])) for _ in range(4))
        print(f"- From {size:,} rows: {sum(d.detected for d in verdicts)} false alarms in 4")


if __name__ == "__main__":
    run(__doc__, real, large)
