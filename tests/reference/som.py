"""Kohonen's rules. `positions` holds each unit's place on the map."""

import numpy as np

from .gas import distances


def influence(w, positions, x, width):
    winner = distances(w, x).argmin()
    return np.exp(-distances(positions, positions[winner]) / (2 * width**2))


def som_step(w, positions, x, rate, width):
    return w + rate * influence(w, positions, x, width)[:, None] * (x - w)


def batch_som_step(w, positions, X, width):
    felt = np.array([influence(w, positions, x, width) for x in X])
    return felt.T @ X / felt.sum(axis=0)[:, None]
