"""Fits on two local Dask workers: their quality against the local fit, and what they move."""

import pickle
from unittest import mock

import dask.array as da
import numpy as np
import pandas as pd
from common import names_in, read, run, show, timed
from measure import blobs
from sklearn.base import clone, is_classifier
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from protogrove import (
    NeuralGas,
    PrototypeClassifier,
    SelfOrganizingMap,
    TreeClustering,
    distributed,
)
from protogrove._rows.partitions import Partitions
from protogrove._rows.workers import client_for

WORKERS, PARTITION = 2, 1_000_000


def quality(args):
    """The mean of three seeds, trained on three quarters of the rows in 7 partitions"""
    sets = {name: read(args.data, "large", name) for name in names_in(args.data, "large")}
    X, y = blobs()
    sets["50 overlapping blobs, 1M rows"] = X[:, :8], y
    table = {}
    with client_for(WORKERS, None) as client:
        for name, (X, y) in sets.items():
            X, held = scale(X.astype(float)), np.arange(len(X)) % 4 == 0
            parts = [spread_out(client, array[~held], 7) for array in (X, y)]
            scores = []
            for seed in range(3):
                models = TreeClustering(random_state=seed), PrototypeClassifier(random_state=seed)
                scores.append(
                    {
                        f"{type(model).__name__}, {where}": score(model, X[held], y[held])
                        for blank in models
                        for where, model in {
                            "local": clone(blank).fit(X[~held], y[~held]),
                            "Dask": distributed.fit(clone(blank), *parts, client=client),
                        }.items()
                    }
                )
            table[name] = pd.DataFrame(scores).mean()
    show(pd.DataFrame(table).T)


def score(model, X, y):
    return model.score(X, y) if is_classifier(model) else adjusted_rand_score(y, model.predict(X))


def traffic(args):
    """Rounds, bytes to the client and seconds, for partitions of 1M x 16 in float32 (64 MB)"""
    models = {
        "TreeClustering": TreeClustering(random_state=0),
        "PrototypeClassifier": PrototypeClassifier(random_state=0),
        "NeuralGas, 100, batch": NeuralGas(100, algorithm="batch", random_state=0),
        "SelfOrganizingMap, batch": SelfOrganizingMap(algorithm="batch", random_state=0),
    }
    count = 4 * WORKERS
    with client_for(WORKERS, None) as client:
        X, y = (spread_out(client, array, count) for array in blobs(count * PARTITION))
        table = {}
        for name, model in models.items():
            distributed.fit(clone(model), X[:10_000], y[:10_000], client=client)  # It compiles.
            seconds, rounds = timed(watched_fit, model, X, y, client)
            passes = rounds[rounds["kind"] == "_apply"]
            samples = rounds[rounds["kind"].isin(["_take", "_candidates"])]
            waiting = rounds["seconds"].sum()
            table[name] = {
                "passes": len(passes),
                "kB of a partition in a pass": passes["bytes"].mean() / count / 1e3,
                "MB of samples": samples["bytes"].sum() / 1e6,
                "client's own seconds": seconds - waiting,
                "worker seconds a partition": waiting * WORKERS / count,
            }
    show(pd.DataFrame(table).T.astype({"passes": int}), 2)


def spread_out(client, array, count):
    parts = np.array_split(array, count)
    return da.concatenate(
        [da.from_delayed(client.scatter(part), part.shape, part.dtype) for part in parts]
    )


def watched_fit(model, X, y, client):
    """Each round's kind, seconds and the size of its results."""
    rounds, plain = [], Partitions._results

    def watched(self, tasks):
        seconds, results = timed(list, plain(self, tasks))
        size = sum(len(pickle.dumps(result)) for result in results)
        rounds.append({"kind": tasks[0].key.split("-")[0], "seconds": seconds, "bytes": size})
        return iter(results)

    with mock.patch.object(Partitions, "_results", watched):
        distributed.fit(model, X, y, client=client)
    return pd.DataFrame(rounds)


if __name__ == "__main__":
    run(__doc__, quality, traffic)
