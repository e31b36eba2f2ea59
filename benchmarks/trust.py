"""Whether what `label` states is true. The results are in docs/figures.md."""

import numpy as np
import pandas as pd
from common import on_all_cores, run, show
from families import load, table_of
from scipy.stats import binomtest

import protogrove as pg
from protogrove._labelling.acceptance import accept
from protogrove._labelling.evaluation import Decisions, Design, evaluate
from protogrove._labelling.intervals import RowCounts, table_shares
from protogrove._labelling.selection import most_useful
from protogrove._workflows.dataset import as_table
from protogrove._workflows.features import fit_dataset, target_of
from protogrove._workflows.options import Options

FAMILIES = ("real", "mixed", "words", "sentence vectors")
ROUNDS, SUGGESTED, AUDIT, LEVEL, SEEDS = 2, 40, 100, 0.9, 7
MOST_ROWS = 2_000  # of a set. More only take longer.


def cases(args, most=MOST_ROWS):
    for family in FAMILIES:
        for name, (X, y, _) in load(args.data, family).items():
            kept = np.random.default_rng(0).permutation(len(y))[:most]
            yield family, name, X[kept], np.unique(y[kept], return_inverse=True)[1]


def labelled(X, truth, seed):
    """With an odd seed the audit comes in the first round, and otherwise in the last."""
    rng, y, marks = np.random.default_rng(seed), np.full(len(X), -1), np.full(len(X), "", object)
    for number in range(ROUNDS):
        chosen = most_useful(X, y, marks, SUGGESTED, seed)
        y[chosen] = truth[chosen]
        if number == (0 if seed % 2 else ROUNDS - 1):
            audit = rng.choice(np.flatnonzero(y < 0), AUDIT, replace=False)
            y[audit], marks[audit] = truth[audit], "audit"
    return y, marks == "audit"


def one_run(X, truth, seed, copies):
    """With `copies`, every row comes three times, and the copies of a labelled row are labelled."""
    y, audit = labelled(X, truth, seed)
    if copies:
        X, truth, y, audit = np.tile(X, (3, 1)), np.tile(truth, 3), np.tile(y, 3), np.tile(audit, 3)
    classes, blank = np.unique(y[y >= 0]), y < 0
    truth, y = pd.Index(classes).get_indexer(truth), pd.Index(classes).get_indexer(y)
    model, counts = pg.PrototypeClassifier(random_state=seed, n_jobs=1), np.bincount(y[y >= 0])
    final = Decisions.of(model.fit(X, y).predict_proba(X[blank]), None)
    design = Design(audit, np.zeros_like(audit), blank, int(blank.sum()))
    found = evaluate(model, X, y, counts, design, final, seed, with_curve=False)
    right, confidence = final.chosen.argmax(axis=1) == truth[blank], final.confidence.round(4)
    # The looks take the first rows of the whole audit, each as its fold predicted it.
    order = np.random.default_rng(seed).permutation(np.flatnonzero(found.scored))
    looks = [order[:count] for count in range(10, len(order) + 10, 10)]
    audit, n_others = (found.held_out.confidence, found.right), found.distinct(found.n_others)
    rules = [accept(*(own[a] for own in audit), confidence, LEVEL, n_others) for a in looks]
    taken = [rule.takes(confidence) for rule in rules]
    return {
        "true accuracy": right.mean(),
        "stated": found.accuracy.share,
        "interval holds it": found.accuracy.low <= right.mean() <= found.accuracy.high,
        "width": found.accuracy.high - found.accuracy.low,
        "accepted": taken[-1].mean(),
        "promise kept at every look": all(right[t].mean() >= LEVEL for t in taken if t.any()),
        **share_figures(found, final, truth),
    }


def share_figures(found, final, truth):
    """Means over the classes. ppi-python gets the same predictions, and the final model's."""
    from ppi_py import ppi_mean_ci

    none, n_blank = 0 * found.counts, len(final.chosen)
    counts = RowCounts(found.counts, final.chosen.sum(axis=0), none, none, n_blank, len(truth))
    _, low, high = table_shares(counts, found.shares, True)
    true = np.bincount(truth[truth >= 0]) / len(truth)
    given, said = found.given[found.scored], found.held_out.probabilities[found.scored]
    columns = zip(given.T.astype(float), said.T.astype(float), final.probabilities.T.astype(float))
    peer = np.array([np.ravel(ppi_mean_ci(*own, alpha=0.05)) for own in columns]).clip(0, 1)
    alone = [binomtest(k, len(given)).proportion_ci(method="wilson") for k in given.sum(axis=0)]
    return {
        "share's interval holds": np.mean((low - 1e-9 <= true) & (true <= high + 1e-9)),
        "its width, to the audit's alone": (high - low).sum() / np.diff(alone).sum(),
        "to ppi-python's": (high - low).sum() / np.diff(peer).sum(),
        "ppi-python's holds": np.mean((peer[:, 0] <= true) & (true <= peer[:, 1])),
    }


def summarize(args, seeds, copies, most):
    runs = []
    for family, _, X, y in cases(args, most):
        found = on_all_cores(one_run, [(X, y, seed, copies) for seed in range(seeds)])
        runs += [{"family": family} | one for one in found]
    runs = pd.DataFrame(runs)
    groups = pd.concat([runs, runs.assign(family="all")]).groupby("family", sort=False)
    show((100 * groups.mean()).assign(runs=groups.size()).T, digits=1)


def audit(args):
    """A clean sheet, with 80 suggested and 100 audit labels, and accept=0.9 (percent)"""
    summarize(args, SEEDS, False, MOST_ROWS)


def copies(args):
    """The same, with each of 500 rows three times (percent)"""
    summarize(args, SEEDS, True, 500)


def habits(args):
    """On raw tables: runs in which a habit changes no feature, and no row that is scored (percent)

    The figures are then those of the clean sheet.
    """
    found = []
    for folder in ("mixed", "real"):
        for path in sorted((args.data / folder).glob("*.csv*")):
            table, truth = table_of(args.data, folder, path.name.split(".")[0])
            for seed in range(15):
                found.append(
                    one_sheet(table.sample(min(len(table), 1_000), random_state=seed), truth)
                )
    show(100 * pd.DataFrame(found).mean().to_frame(f"{len(found)} runs"), digits=1)


def one_sheet(table, truth):
    def read(sheet):
        opened = as_table(sheet, Options())
        dataset = fit_dataset(opened, Options(), target_of(opened, "label", Options()))[0]
        return dataset.encoding, pd.Series(dataset.rounds.marks(dataset.sample.rows))

    marks = np.select([np.arange(len(table)) < n for n in (30, 130)], ["yes", "audit"], "")
    code = pd.Series(truth.factorize()[0])[table.index]
    front = {"row": table.index + 1, "suggested": marks, "label": code.where(marks != "")}
    sheet = pd.concat([pd.DataFrame(front, table.index), table], axis=1)
    # All habits at once, beside a column that gives the label away honestly.
    more = {"honest": code * 7 % 23 + 0.5, "score": 3 + sheet["label"], "predicted": code}
    more["default"] = (1 + sheet["label"]).fillna(0)
    added = table[code == code.iloc[0]].head(300).assign(honest=0.5, predicted=0, default=0)
    encoding, marks = read(pd.concat([sheet.assign(**more), added]))
    leaks = {name for name, why in encoding.ignored.items() if "away" in why}
    return {
        "a score beside each label is left out": "score" in leaks,
        "so is one typed over a default": "default" in leaks,
        "our own predictions are left out": "predicted" in encoding.ignored,
        "added rows are outside the audit": (marks == "added").sum() == len(added),
        "every honest column stays": leaks <= {"score", "default"},
    }


def with_wrong_labels(X, truth, rate, neighboring):
    from cleanlab.filter import find_label_issues

    rng, count = np.random.default_rng(1), truth.max() + 1
    means = np.array([X[truth == one].mean(axis=0) for one in range(count)])
    nearest = (((means[:, None] - means) ** 2).sum(axis=2) + np.diag([np.inf] * count)).argmin(
        axis=1
    )
    other = nearest[truth] if neighboring else (truth + rng.integers(1, count, len(truth))) % count
    wrong = rng.random(len(truth)) < rate
    y, none = np.unique(np.where(wrong, other, truth), return_inverse=True)[1], wrong & False
    final = Decisions.of(np.empty((0, y.max() + 1)), None)
    model = pg.PrototypeClassifier(random_state=0, n_jobs=1)
    found = evaluate(model, X, y, np.bincount(y), Design(none, none, none, 0), final, 0)
    marked = {
        "protogrove": np.isin(np.arange(len(y)), found.suspects()),
        "cleanlab": find_label_issues(y, found.held_out.probabilities.astype(float), n_jobs=1),
    }
    if not rate:
        return {who: own.mean() for who, own in marked.items()}
    return {who: 2 * (own & wrong).sum() / (own.sum() + wrong.sum()) for who, own in marked.items()}


def suspects(args):
    """F1 of the marks on wrong labels; with none wrong, the share marked. Both get one model."""
    sets, table = [(X, y) for _, _, X, y in cases(args, 600) if y.max() < 20][::3], {}
    for rate, neighboring in [(0, False), *((r, n) for n in (False, True) for r in (0.05, 0.15))]:
        found = on_all_cores(with_wrong_labels, [(*own, rate, neighboring) for own in sets])
        where = "between neighboring classes" if neighboring else "at random"
        table[f"{rate:.0%} wrong, {where}"] = pd.DataFrame(found).mean()
    show(pd.DataFrame(table).T.rename_axis(f"{len(sets)} sets"))


if __name__ == "__main__":
    run(__doc__, audit, copies, habits, suspects)
