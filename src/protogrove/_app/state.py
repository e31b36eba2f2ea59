"""What the page shows, as JSON. It asks for `state_of` about once a second."""

from collections import Counter
from itertools import count
from typing import Any

import numpy as np

from .._describe.colors import COLORS
from .._labelling.advice import typos
from .._tables.own import AUDIT, AUDIT_SKIPPED, SKIPPED
from .groups import Naming
from .labeller import Labeller, Offer
from .session import Session, Workspace
from .tasks import Figures
from .uploads import TOO_LARGE, UPLOAD_BYTES

_RECENT, _MOST_SUSPECTS, _MOST_COLUMNS = 6, 30, 200
_TOLD_BY_COLUMN = ("Features", "Left out", "More")
_serials = count()  # Replies may overtake each other.


def state_of(workspace: Workspace) -> dict[str, Any]:
    return {
        "serial": next(_serials),
        "upload": {"bytes": UPLOAD_BYTES, "refusal": TOO_LARGE},
        "colors": COLORS,
        "uploads": [
            {"folder": table.folder.name, "title": table.source.name}
            for table in workspace.uploads.tables()
        ],
        "table": _table(workspace.session) if workspace.session else None,
    }


def _table(session: Session) -> dict[str, Any]:
    labeller, figures = session.labeller, session.figures
    groups = _groups(session.naming, labeller) if session.naming and labeller else None
    return {
        "edition": session.edition,
        "title": session.source.absolute().name,
        "folder": str(session.folder),
        "fileHasChanged": session.file_has_changed,
        "jobs": {
            name: {"status": job.status, "error": job.error, **job.progress._asdict()}
            for name, job in session.jobs.items()
        },
        "labeller": labeller and _labeller(labeller),
        "groups": groups,
        "figures": _figures(figures, labeller) if figures and labeller else None,
        "exports": {
            kind: [path.name for path in paths]
            for kind, (revision, paths) in session.exports.items()
            if revision == session.revision_for(kind)
        },
    }


def _labeller(labeller: Labeller) -> dict[str, Any]:
    state, pool = labeller.state, labeller.pool
    marks = Counter(mark for key, mark in state.marks.items() if not state.is_open(key))
    return {
        "rows": pool.n_rows,
        "form": pool.form,
        "target": labeller.target,
        "revision": labeller.revision,
        "classes": list(state.counts.items()),
        "labelled": len(state.labels),
        "audited": marks[AUDIT],
        "skipped": marks[SKIPPED] + marks[AUDIT_SKIPPED],
        "lost": labeller.lost_rows(),
        "recent": [
            {
                "key": str(key),
                "number": pool.numbers[labeller.indices[key]],
                "label": state.labels.get(key),
            }
            for key in labeller.last_answered(_RECENT)
        ],
    }


def _groups(naming: Naming, labeller: Labeller) -> dict[str, Any]:
    leaves = naming.explored.leaves + 1  # from 0, for the rows with none
    size = 2 + max(max(group.leaves) for group in naming.level)
    held, labelled = (
        np.bincount(of, minlength=size)[1:] for of in (leaves, leaves[labeller.labelled()])
    )
    return {
        "tree": naming.explored.tree,
        "level": [
            {
                **group._asdict(),
                "labelled": int(labelled[group.leaves].sum()),
                "isUnreached": bool(held[group.leaves].any() and not labelled[group.leaves].any()),
            }
            for group in naming.named(naming.level)
        ],
        "names": [group._asdict() for group in naming.names],
        "everUsed": naming.ever_used(),
    }


def _figures(figures: Figures, labeller: Labeller) -> dict[str, Any]:
    """It may be of earlier labels, so names are brought up to date."""
    diagnostics, found = figures.diagnostics, figures.diagnostics.evaluation
    accuracy = found.accuracy
    classes = [labeller.state.current(str(name)) for name in diagnostics.classes]
    return {
        "advice": diagnostics.advice,
        "accuracy": accuracy
        and {
            "values": [accuracy.share, accuracy.low, accuracy.high],
            "texts": accuracy.percents(),
            "audited": found.audited,
            "remarks": list(diagnostics.on_accuracy()),
        },
        "shares": {
            "remark": diagnostics.on_shares(),
            "classes": [
                [name, *(None if np.isnan(value) else value for value in own)]
                for name, own in zip(classes, diagnostics.share_table().iloc[:, 1:4].to_numpy())
            ],
        },
        "curve": found.curve,
        "changed": found.changed,
        "recall": list(zip(classes, *(counts.tolist() for counts in found.recall))),
        "accepted": [
            {
                "level": one.level,
                "share": share,
                "needed": one.needed,
                "inReach": bool(one.in_reach and one.needed < diagnostics.n_blank),
            }
            for one, share in figures.accepted
        ],
        "suspects": _suspects(figures, labeller)[:_MOST_SUSPECTS],
        "slips": _typos(labeller),
    }


def _suspects(figures: Figures, labeller: Labeller) -> list[dict[str, Any]]:
    """Not audit rows: to correct only those that the model disputes would flatter it."""
    pool, suspects = labeller.pool, []
    for line, given, predicted, confidence in figures.diagnostics.suspects.itertuples():
        if line not in pool.cells.index:
            continue
        index, given = pool.cells.index.get_loc(line), labeller.state.current(str(given))
        if labeller.state.labels.get(
            key := pool.keys[index]
        ) == given and not labeller.state.is_audit(key):
            suspects.append(
                {
                    "key": str(key),
                    "number": pool.numbers[index],
                    "given": given,
                    "predicted": labeller.state.current(str(predicted)),
                    "confidence": float(confidence),
                }
            )
    return suspects


def _typos(labeller: Labeller) -> list[tuple[str, str]]:
    counts = {name: count for name, count in labeller.state.counts.items() if count}
    names = list(counts)
    found = typos(names, np.array(list(counts.values()), int))
    return [(names[slip], names[meant]) for slip, meant in found.items()]


def columns_of(session: Session) -> dict[str, Any]:
    """How the table was read, for the first screen. It also serves when reading has failed."""
    preview, settings = session.preview, session.settings
    pool = session.labeller.pool if session.labeller else None
    roles = settings.roles | ({preview.label: "target"} if preview else {})
    return {
        "options": settings.values,
        "areChanged": settings.are_changed,
        "notes": [note for note in pool.notes if note[0] not in _TOLD_BY_COLUMN] if pool else [],
        "columns": [
            {
                "name": name,
                "examples": examples,
                "role": roles.get(name, "auto"),
                "kind": pool.kinds.get(name) if pool else None,
                "leftOut": pool.left_out.get(name) if pool else None,
            }
            for name, examples in (preview.examples.items() if preview else ())
        ],
    }


def cards(labeller: Labeller, offers: list[Offer]) -> dict[str, Any]:
    """Rows as the labelling screen shows them. Keys are text, since scripts would round them."""
    pool, neighbors = labeller.pool, labeller.neighbors([offer.position for offer in offers])
    names = list(pool.cells.columns)
    if names[_MOST_COLUMNS:]:  # Ids and remarks, which no model uses, tell a person most.
        shown = set(
            sorted(names, key=lambda name: pool.kinds.get(name) == "number")[:_MOST_COLUMNS]
        )
        names = [name for name in names if name in shown]
    indices = list(
        {*(offer.position for offer in offers), *(at for near in neighbors for at in near)}
    )
    cells = dict(zip(indices, pool.cells[names].iloc[indices].to_numpy().tolist()))

    def row(index: int) -> dict[str, Any]:
        key, number = pool.keys[index], pool.numbers[index]
        label = labeller.state.labels.get(key)
        return {"key": str(key), "number": number, "cells": cells[index], "label": label}

    def card(offer: Offer, near: list[int]) -> dict[str, Any]:
        """The labels of an audit row's neighbors would be a guess too."""
        return row(offer.position) | {
            "audit": offer.audit,
            "guess": None if offer.audit else labeller.guess(offer.position),
            "neighbors": [] if offer.audit else list(map(row, near)),
        }

    return {
        "columns": names,
        "hidden": pool.cells.shape[1] - len(names),
        "rows": list(map(card, offers, neighbors)),
    }
