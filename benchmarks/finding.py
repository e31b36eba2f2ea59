"""`find`: how soon a rare class is found, and whether the bound and the stop are true."""

import numpy as np
import pandas as pd
from buscarpy import calculate_h0
from common import names_in, run, show
from families import table_of
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from protogrove import TableEncoder
from protogrove._labelling.finding import Search, likeliest
from protogrove._labelling.learners import Features

SEEDS, ROUND, RECALL = 3, 10, 0.95


def screen(rank, truth, seed, is_done):
    """From one row of each class, ten rows a round. Gives the rows in the order of reading."""
    rng, y = np.random.default_rng(seed), np.full(len(truth), -1)
    order = [rng.choice(np.flatnonzero(truth == kind)) for kind in (True, False)]
    while len(order) < len(y) and not is_done(truth[order]):
        y[order] = truth[order]
        order += list(rank(y))
    return truth[order]


def share_read(read, truth):
    return (np.argmax(np.cumsum(read) >= RECALL * truth.sum()) + 1) / len(truth)


def search_after(read, n_rows):
    return Search("", read[2:], n_rows - len(read), RECALL, n_known=2, n_known_finds=1)


def ours(features, truth, seed):
    n_rows, total = len(truth), truth.sum()

    def peer_stops(read):
        return calculate_h0(read.astype(int), n_rows, RECALL) < 0.05

    def is_done(read):
        return read.sum() >= RECALL * total and search_after(read, n_rows).stop and peer_stops(read)

    read = screen(lambda y: likeliest(features, y, y < 0, ROUND, seed), truth, seed, is_done)
    looks = [search_after(read[:at], n_rows) for at in [*range(2, len(read), ROUND), len(read)]]
    stop = next(look for look in looks if look.stop)
    peer = next((one.n_read for one in looks if peer_stops(read[: one.n_read])), n_rows)
    return {
        "read at 95%": share_read(read, truth),
        "read at the stop": stop.n_read / n_rows,
        "buscarpy": peer / n_rows,
        "recall reached": stop.found >= RECALL * total,
        "bound held": all(one.found + one.missed_at_most >= total for one in looks),
    }


def asreview(X, truth, seed):
    def rank(y):
        seen, unread = y >= 0, np.flatnonzero(y < 0)
        weight = np.where(y[seen] > 0, 9.8 * np.sum(y == 0) / np.sum(y > 0), 1)
        model = LinearSVC(C=0.11, random_state=0).fit(X[seen], y[seen], weight / weight.mean())
        return unread[np.argsort(-model.decision_function(X[unread]))[:ROUND]]

    read = screen(rank, truth, seed, lambda read: read.sum() >= RECALL * truth.sum())
    return share_read(read, truth)


def abstracts(args):
    """Screening abstracts: shares of each set, over three seeds"""
    found = {}
    for name in names_in(args.data, "rare"):
        table, label = table_of(args.data, "rare", name, keep_default_na=False)
        truth = (label == "include").to_numpy()
        features = Features.of(TableEncoder().fit_transform(table), [table["text"]])
        words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, max_df=0.95)
        X = words.fit_transform(table["text"])
        runs = [
            {"ASReview at 95%": asreview(X, truth, seed), **ours(features, truth, seed)}
            for seed in range(SEEDS)
        ]
        found[name] = pd.DataFrame(runs).mean()
    table = pd.DataFrame(found).T
    show(pd.concat([table, table.mean().to_frame("mean").T]))


def tables(args):
    """Tables of numbers and categories, with 30 rows of the second class among at most 1,000"""
    found = {}
    for name in ["anneal", "colic", "heart_c", "soybean", "vote"]:
        table, label = table_of(args.data, "mixed", name)
        truth, rng = (label == label.value_counts().index[1]).to_numpy(), np.random.default_rng(0)
        rare, others = (rng.permutation(np.flatnonzero(truth == kind)) for kind in (True, False))
        rows = np.sort([*rare[:30], *others[:970]])
        features = Features.of(TableEncoder().fit_transform(table.iloc[rows]))
        found[name] = ours(features, truth[rows], 0)
    show(pd.DataFrame(found).T.astype(float))


def chance(args):
    """A ranking that is no better than chance, with a look just before each find"""
    rng, found = np.random.default_rng(0), {}
    for n_rows, total in [(500, 10), (1_000, 40)]:
        runs = []
        for _ in range(100):
            read = rng.permutation(n_rows) < total
            looks = [Search("", read[:at], n_rows - at) for at in np.flatnonzero(read)]
            early = any(one.stop and one.found < RECALL * total for one in looks)
            held = all(one.found + one.missed_at_most >= total for one in looks)
            runs.append({"recall reached": not early, "bound held": held})
        found[f"{total} in {n_rows:,}"] = pd.DataFrame(runs).mean()
    show(pd.DataFrame(found).T)


if __name__ == "__main__":
    run(__doc__, abstracts, tables, chance)
