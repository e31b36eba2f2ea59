"""The equations of Płoński and Zaremba's paper, a row at a time, and the batch Neural Gas.

Each function returns new arrays. `w` holds a neuron in each row; a class of -1 means no label.
"""

import numpy as np


def distances(w, x):
    """Equation 1."""
    return ((x - w) ** 2).sum(axis=1)


def pulls(distance, reach, selected=None):
    """exp(-k / lambda), with ranks k taken among the selected neurons; 0 for the others."""
    among = np.arange(len(distance)) if selected is None else np.flatnonzero(selected)
    pull = np.zeros(len(distance))
    pull[among[np.argsort(distance[among], kind="stable")]] = np.exp(-np.arange(len(among)) / reach)
    return pull


def gas_step(w, x, rate, reach, selected=None):
    """Equation 2. Returns the pulls too, which equation 11 sums."""
    pull = pulls(distances(w, x), reach, selected)
    return w + rate * pull[:, None] * (x - w), pull


def rates(n_epochs, first=0.1, last=0.001):
    """Equation 3, with sigma set by the first and the last rate."""
    sigma = (n_epochs - 1) / np.log(first / last)
    return first * np.exp(-np.arange(n_epochs) / sigma)


def fuzzy_distances(wx, wy, x, c, gamma):
    """Equation 4, which loses its second part for an unlabelled row."""
    of_class = distances(wy, np.eye(wy.shape[1])[c]) if c >= 0 else 0
    return gamma * distances(wx, x) + (1 - gamma) * of_class


def fuzzy_step(wx, wy, x, c, gamma, rate, reach):
    """Equations 5 and 6."""
    pull = pulls(fuzzy_distances(wx, wy, x, c, gamma), reach)[:, None]
    if c >= 0:
        wy = wy + rate * (1 - gamma) * pull * (np.eye(wy.shape[1])[c] - wy)
    return wx + rate * gamma * pull * (x - wx), wy


def joining_chance(memberships, c, rho, t, t_stop):
    """Equations 8 to 10: the chance that each neuron takes part in a row of class c."""
    hesitation = 1 - np.exp(-rho * memberships[:, c] * t_stop / t)
    return np.where(memberships.argmax(axis=1) == c, 1, hesitation)


def normalized(gathered):
    """Equation 12."""
    return gathered / gathered.sum(axis=1, keepdims=True)


def lvq_step(w, labels, x, c, rate):
    """Kohonen's LVQ1."""
    w, winner = w.copy(), distances(w, x).argmin()
    w[winner] += (rate if labels[winner] == c else -rate) * (x - w[winner])
    return w


def batch_gas_step(w, X, weight, reach):
    """Each neuron becomes the mean of all rows, weighted by its pull from each."""
    pull = weight[:, None] * [pulls(distances(w, x), reach) for x in X]
    return pull.T @ X / pull.sum(axis=0)[:, None]
