"""The metrics, counted as their definitions say."""

from itertools import combinations

import numpy as np


def gamma(X, labels):
    pairs = list(combinations(range(len(X)), 2))
    distance = np.array([((X[i] - X[j]) ** 2).sum() for i, j in pairs])
    together = np.array([labels[i] == labels[j] for i, j in pairs])
    within, between = distance[together, None], distance[~together]
    agree, disagree = (within < between).sum(), (within > between).sum()
    return (agree - disagree) / max(agree + disagree, 1)


def dendrogram_purity(linkage, labels):
    subtrees = [{leaf} for leaf in range(len(labels))]
    for left, right in linkage[:, :2].astype(int):
        subtrees.append(subtrees[left] | subtrees[right])
    shares = []
    for i, j in combinations(range(len(labels)), 2):
        if labels[i] == labels[j]:
            smallest = next(rows for rows in subtrees if {i, j} <= rows)
            shares.append(np.mean(labels[list(smallest)] == labels[i]))
    return np.mean(shares)
