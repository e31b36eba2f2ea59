"""What the page shows, as JSON. It asks for `state_of` about once a second."""

from collections import Counter
from itertools import count, islice
from typing import Any

import numpy as np

from .._core.errors import worded
from .._core.wording import shortened
from .._describe.colors import COLORS
from .._labelling.advice import Diagnostics
from .._labelling.typos import typos
from .._tables import names
from .._tables.own import AUDIT, AUDIT_SKIPPED, DEFAULT_TARGET, SKIPPED
from .folders import TOO_LARGE, UPLOAD_BYTES
from .groups import Naming
from .labeller import Labeller, Offer
from .listing import PAGE, Query, suspects
from .session import Session, Workspace
from .settings import as_control
from .sheet import Preview
from .tasks import Figures

_RECENT, _MOST_SUSPECTS = 6, 30
_LISTED_COLUMNS, _LISTED_CHARACTERS = 30, 300
_SIMILARITY = 0.6  # from which a column may be the one that was meant
_NOTES_BY_COLUMN = ("Features", "Left out", "More")
_serials = count()  # Replies may overtake each other.


def state_of(workspace: Workspace) -> dict[str, Any]:
    return {
        "serial": next(_serials),
        "upload": {"bytes": UPLOAD_BYTES, "refusal": TOO_LARGE},
        "colors": COLORS,
        "tables": [
            {"folder": str(table.folder), "title": table.source.name}
            for table in workspace.tables()
        ],
        "table": _table(workspace.session) if workspace.session else None,
    }


def _table(session: Session) -> dict[str, Any]:
    labeller, figures = session.labeller, session.figures
    groups = _groups(session.naming, labeller) if session.naming and labeller else None
    undoable, redoable = session.history()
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
        "nearestColumn": session.preview and _nearest_column(session.preview),
        "canUndo": bool(undoable),
        "canRedo": bool(redoable),
        "segments": session.segments,
        "groups": groups and groups | {"report": session.reports},
        "search": labeller and _search(labeller, session),
        "figures": _figures(figures, session) if figures else None,
        "exports": {
            kind: {
                "files": [path.name for path in export.files],
                "summary": export.summary,
                "isStale": revision != session.revision_for(kind),
            }
            for kind, (revision, export) in session.exports.items()
        },
    }


def _nearest_column(preview: Preview) -> tuple[str, str] | None:
    """A column of labels that was named but is not there, with the one that may have been meant."""
    if preview.label_columns or preview.label == DEFAULT_TARGET:
        return None
    near = names.nearest(preview.label, list(preview.examples), _SIMILARITY)
    return (preview.label, near) if near else None


def _labeller(labeller: Labeller) -> dict[str, Any]:
    state, pool = labeller.state, labeller.pool
    marks = Counter(mark for key, mark in state.marks.items() if not state.is_open(key))
    return {
        "rows": len(pool.table_keys),
        "form": pool.form,
        "target": labeller.target,
        "revision": labeller.revision,
        "sought": labeller.sought,
        "hasDrafts": bool(state.given.drafts),
        "multilabel": state.multilabel,
        "classes": [
            (name, state.counts[name], state.slots[name])
            for name in sorted(state.slots, key=state.slots.__getitem__)
        ],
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
    groups, size = naming.of_rows() + 1, len(naming.level) + 1  # from 0, for the rows with none
    held, labelled = (
        np.bincount(of, None, size)[1:] for of in (groups, groups[labeller.labelled()])
    )
    return {
        "tree": naming.explored.digest,
        "isShown": naming.is_shown,
        "level": [
            {**group._asdict(), "isUnlabelled": bool(held[at] and not labelled[at])}
            for at, group in enumerate(naming.named())
        ],
        "names": [group._asdict() for group in naming.names],
        "everUsed": naming.ever_used(),
    }


def _search(labeller: Labeller, session: Session) -> dict[str, Any] | None:
    """It keeps up with a reader, who may leave no pause for the other figures."""
    search = labeller.guesses.search
    return search and search | {"isStale": session.learned != labeller.revision}


def _figures(figures: Figures, session: Session) -> dict[str, Any]:
    """They may be of earlier labels, so names are brought up to date."""
    labeller = session.ready
    diagnostics, found = figures.diagnostics, figures.diagnostics.evaluation
    accuracy = found.accuracy
    classes = [labeller.state.current(str(name)) for name in diagnostics.classes]
    return {
        "revision": session.evaluated,
        "isStale": session.evaluated != labeller.revision,
        "advice": worded(diagnostics.advice, as_control),
        "job": _job(diagnostics),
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
                "rows": round(share * diagnostics.n_blank),
                "needed": one.needed,
                "inReach": bool(one.in_reach and one.needed < diagnostics.n_blank),
            }
            for one, share in figures.accepted
        ],
        "suspects": _suspects(figures, labeller),
        "typos": _typos(labeller),
    }


def _job(diagnostics: Diagnostics) -> dict[str, Any] | None:
    """How far a search has come, or how good the drafts are."""
    if not (job := diagnostics.search or diagnostics.draft):
        return None
    facts = {"headline": job.headline(), "sentences": list(job.sentences())}
    if search := diagnostics.search:
        return facts | {"curve": search.curve().tolist()}
    assert diagnostics.draft
    return facts | {"confusions": diagnostics.draft.confusion_table().to_dict("split")}


def _suspects(figures: Figures, labeller: Labeller) -> list[dict[str, Any]]:
    pool = labeller.pool
    return [
        {
            "key": str(pool.keys[index]),
            "number": pool.numbers[index],
            "given": labeller.state.labels[pool.keys[index]],
            "predicted": predicted,
            "confidence": confidence,
        }
        for index, predicted, confidence in islice(suspects(figures, labeller), _MOST_SUSPECTS)
    ]


def _typos(labeller: Labeller) -> list[tuple[str, str]]:
    counts = {name: count for name, count in labeller.state.counts.items() if count}
    classes = list(counts)
    found = typos(classes, np.array(list(counts.values()), int))
    return [(classes[typo], classes[meant]) for typo, meant in found.items()]


def columns_of(session: Session) -> dict[str, Any]:
    """How the table was read, for the first screen. It also serves when reading has failed."""
    preview, settings = session.preview, session.settings
    pool = session.labeller.pool if session.labeller else None
    roles = settings.roles | dict.fromkeys(preview.sheet.labels if preview else (), "target")
    if preview and (draft := settings.values["draft"]):
        roles[names.lookup(draft, list(preview.examples)) or draft] = "draft"
    return {
        "options": settings.values,
        "areChanged": settings.are_changed,
        "notes": [note for note in pool.notes if note[0] not in _NOTES_BY_COLUMN] if pool else [],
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


def cards(session: Session, offers: list[Offer]) -> dict[str, Any]:
    """Rows as the labelling screen shows them. Keys are text, since scripts would round them."""
    labeller = session.ready
    pool, neighbors = labeller.pool, labeller.neighbors([offer.position for offer in offers])
    indices = list({*(one.position for one in offers), *(at for near in neighbors for at in near)})
    cells = dict(zip(indices, pool.cells.iloc[indices].to_numpy().tolist()))

    def row(index: int) -> dict[str, Any]:
        key, number = pool.keys[index], pool.numbers[index]
        label = labeller.state.labels.get(key)
        return {"key": str(key), "number": number, "cells": cells[index], "label": label}

    def card(offer: Offer, near: list[int]) -> dict[str, Any]:
        """The labels of an audit row's neighbors would be a guess too."""
        return row(offer.position) | {
            "audit": offer.audit,
            "inOrder": offer.in_order,
            "draft": None if offer.audit else labeller.draft(pool.keys[offer.position]),
            "guess": None if offer.audit else _guess(session, offer.position),
            "neighbors": [] if offer.audit else list(map(row, near)),
        }

    return {
        "columns": list(pool.cells.columns),
        "hidden": len({*pool.spec.preview.own} - {*pool.cells, pool.spec.options.draft}),
        "rows": list(map(card, offers, neighbors)),
    }


def _guess(session: Session, index: int) -> tuple[str, float | None] | None:
    """Until the model knows a class that is named as the row's group, the guess is that class."""
    guess, state = session.ready.guess(index), session.ready.state
    if session.naming and not session.ready.pool.job:
        leaf = int(session.naming.explored.leaves[index])
        name = next((name for name, leaves in session.naming.named() if leaf in leaves), "")
        if (name := state.spelled(name)) in state.counts and not (guess and state.counts[name]):
            return name, None
    return guess


def page_of(session: Session, query: Query, start: int) -> dict[str, Any]:
    """One page of the rows that a query finds, and how all of them spread over the groups."""
    pool, listing = session.ready.pool, session.listing()
    found = listing.found(query)
    start = min(start, max(len(found) - 1, 0) // PAGE * PAGE)
    page = found[start : start + PAGE].tolist()
    # Long text comes first, since it is what one reads.
    is_long = list(map(pool.is_prose, pool.cells))
    columns = np.argsort(np.logical_not(is_long), kind="stable")[:_LISTED_COLUMNS].tolist()
    cells = pool.cells.iloc[page, columns].to_numpy().tolist()
    size = len(session.naming.level) if session.naming else 0
    return {
        "found": len(found),
        "listed": len(pool.keys),
        "start": start,
        "pageSize": PAGE,
        "columns": [
            {"name": pool.cells.columns[at], "at": at, "isLong": is_long[at]} for at in columns
        ],
        "groups": np.bincount(listing.groups[found] + 1, None, size + 1)[1:].tolist(),
        "rows": [
            listing.row(index) | {"cells": [shortened(cell, _LISTED_CHARACTERS) for cell in own]}
            for index, own in zip(page, cells)
        ],
    }
