"""Whether `predict` notices a new class, and whether `previous` keeps the groups.

The results are in docs/figures.md.
"""

import numpy as np
import pandas as pd
from common import names_in, on_all_cores, run, show
from families import table_of
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

import protogrove as pg

FOLDERS = {"real": "real", "classification": "real", "mixed": "mixed", "text": "words"}
OLD_ROWS, NEW_ROWS, MONTH_ROWS = 1_500, 500, 800
# A class lies inside another if, told the labels, 5 neighbors find under half of its rows.
NOTICEABLE = 0.5


def tables(args):
    for folder, family in FOLDERS.items():
        for name in names_in(args.data, folder):
            table, truth = table_of(args.data, folder, name)
            yield family, table, truth
            if folder == "text":
                vectors = np.load(args.data / folder / f"{name}.npy").astype(np.float32)
                yield "sentence vectors", pd.DataFrame({"vector": list(vectors)}), truth


def held_out_class(table, truth, seed):
    rng, sizes = np.random.default_rng(seed), truth.value_counts()
    if not len(candidates := sizes.index[(sizes >= 20) & (len(truth) - sizes >= 300)]):
        return None
    is_new = truth == rng.choice(candidates)
    rest, new = (table[own].sample(frac=1, random_state=rng) for own in (~is_new, is_new))
    count = min(OLD_ROWS, len(rest) // 2)
    model, fresh = pg.cluster(rest[:count], n_jobs=1).model, rest[count:]

    def drift(share):
        total = min(NEW_ROWS, len(fresh), int(len(new) / share) if share else NEW_ROWS)
        added = round(share * total)
        rows = pd.concat([fresh.sample(total - added, random_state=rng), new[:added]])
        return pg.predict(model, rows).drift

    X = model[0].transform(pd.concat([rest[:count], new[: count // 10]]))
    y = np.arange(len(X)) >= count
    same = drift(0)
    return {
        "is noticeable": cross_val_predict(KNeighborsClassifier(), X, y)[y].mean() >= NOTICEABLE,
        "noticed at 10%": drift(0.1).detected,
        "at 4%": drift(0.04).detected,
        "false alarms": (same.detected + drift(0).detected) / 2,
        "false marks": same.unfamiliar.now,
        "alarms on its own rows": pg.predict(model, rest[:count]).drift.detected,
    }


def new_class(args):
    """One class is held out and then added to 500 fresh rows (percent)"""
    jobs = [(family, *own, seed) for family, *own in tables(args) for seed in range(2)]
    found = on_all_cores(held_out_class, [job[1:] for job in jobs])
    runs = pd.DataFrame([{"family": job[0]} | one for job, one in zip(jobs, found) if one])
    inside = runs.pop("is noticeable").map({True: "all that lie apart", False: "inside another"})
    apart = runs[inside != "inside another"]
    groups = pd.concat([apart, runs.assign(family=inside)]).groupby("family", sort=False)
    show((100 * groups.mean()).assign(runs=groups.size()), digits=0)


def by_growth(first, months):
    """SCENT grows on each month in turn. A leaf takes the group of last month's nearest leaf."""
    encoder, tree = first.model[0], pg.SCENT(random_state=0)
    X = encoder.transform(months[0])
    known = KNeighborsClassifier(1).fit(X, first.table["cluster"].fillna(-1))
    group = known.predict(tree.partial_fit(X).prototypes_)
    for rows in months[1:]:
        known = KNeighborsClassifier(1).fit(tree.prototypes_.copy(), group)
        group = known.predict(tree.partial_fit(X := encoder.transform(rows)).prototypes_)
    return group[tree.predict(X)]


def months_of(table, truth, count):
    """Each is a random sample. The second largest class arrives in the second month."""
    rng, sizes = np.random.default_rng(0), truth.value_counts()
    late = sizes.index[1] if len(sizes) > 2 else None
    size = min(MONTH_ROWS, len(table) // 2)
    pools = [table[truth != late], *[table] * count]
    months = [pool.sample(min(size, len(pool)), random_state=rng) for pool in pools]
    results = [pg.cluster(months[0], n_jobs=1)]
    for rows in months[1:]:
        results.append(pg.cluster(rows, previous=results[-1].model, n_jobs=1))

    def kept(month):
        """Of rows of the old classes, by the first month's model and by that month's table."""
        old = truth[months[month].index].to_numpy() != late
        then = pg.predict(results[0].model, months[month]).table["cluster"].fillna(-1).to_numpy()
        return (then == results[month].table["cluster"].fillna(-1).to_numpy())[old].mean()

    def score(labels):
        return adjusted_rand_score(truth[months[1].index], pd.factorize(labels)[0])

    return {
        "keep their group after a month": kept(1),
        "after twelve": kept(-1) if count > 1 else np.nan,
        "ARI with previous": score(results[1].table["cluster"]),
        "of a fresh fit": score(pg.cluster(months[1], n_jobs=1).table["cluster"]),
        "of SCENT's growth": score(by_growth(results[0], months[:2])),
    }


def carrying(args):
    """Months of up to 800 rows, each clustered from the last; twelve for every third set"""
    sets = list(tables(args))
    jobs = [(table, truth, 1 if at % 3 else 12) for at, (_, table, truth) in enumerate(sets)]
    runs = pd.DataFrame(on_all_cores(months_of, jobs), [family for family, *_ in sets])
    show(
        pd.concat([runs, runs.set_axis(["all"] * len(runs))]).groupby(level=0, sort=False).mean(), 2
    )


if __name__ == "__main__":
    run(__doc__, new_class, carrying)
