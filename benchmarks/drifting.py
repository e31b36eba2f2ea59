"""A stream whose groups move, appear and stop: SCENT and CENT beside Birch and betula-cluster.

Each chunk is first predicted and then learned. The error is a row's squared distance to its
prototype, over that to its true center. A stale prototype has none of the last chunk's groups near.
"""

import time

import numpy as np
from betula_cluster import Betula
from scipy.spatial.distance import cdist
from sklearn.cluster import Birch
from sklearn.metrics import homogeneity_score

from protogrove import CENT, SCENT

COLUMNS, CHUNKS, ROWS, ALIVE, LIFE = 8, 200, 1_000, 8, 80
RADIUS = COLUMNS**0.5  # of a group; the peers' thresholds are told it


def stream(seed):
    """Eight groups at a time. Each moves a twentieth of its radius a chunk, and lives for 80."""
    rng = np.random.default_rng(seed)
    centers, ways = rng.uniform(-15, 15, (ALIVE, COLUMNS)), rng.normal(size=(ALIVE, COLUMNS)) / 20
    for step in range(CHUNKS):
        centers = centers + ways
        if step % (LIFE // ALIVE) == 0:
            centers[step * ALIVE // LIFE % ALIVE] = rng.uniform(-15, 15, COLUMNS)
        group = rng.integers(ALIVE, size=ROWS)
        yield centers[group] + rng.normal(size=(ROWS, COLUMNS)), group, centers


CONTENDERS = {
    "SCENT": (lambda: SCENT(random_state=0), lambda model: model.prototypes_),
    "CENT": (lambda: CENT(random_state=0), lambda model: model.prototypes_),
    "Birch": (
        lambda: Birch(threshold=1.2 * RADIUS, n_clusters=None, compute_labels=False),
        lambda model: model.subcluster_centers_,
    ),
    "betula-cluster": (
        lambda: Betula(threshold=3 * RADIUS**2, decay=0.5),
        lambda model: np.asarray(model.microcluster_centers_),
    ),
}


def run(make, prototypes_of, seed):
    model, points, spent, scores = make(), None, 0.0, []
    for X, group, _centers in stream(seed):
        if points is not None:
            squared = cdist(X, points, "sqeuclidean")
            purity = homogeneity_score(group, squared.argmin(axis=1))
            scores.append((np.median(squared.min(axis=1)) / COLUMNS, purity))
        started = time.perf_counter()
        model.partial_fit(X)
        spent += time.perf_counter() - started
        points = prototypes_of(model)
    stale = np.count_nonzero(cdist(points, _centers).min(axis=1) > 2 * RADIUS)
    return *np.mean(scores, axis=0), len(points), stale, spent


if __name__ == "__main__":
    SCENT().partial_fit(next(stream(0))[0])  # Compiles.
    print("| Method | Error | Homogeneity | Prototypes | Stale | Seconds |\n" + "|---" * 6 + "|")
    for name, contender in CONTENDERS.items():
        means = np.mean([run(*contender, seed) for seed in range(3)], axis=0)
        print("| {} | {:.2f} | {:.3f} | {:.0f} | {:.0f} | {:.1f} |".format(name, *means))
