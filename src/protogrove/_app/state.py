"""Everything that the page follows, as JSON. It asks for this about once a second."""

from collections import Counter
from itertools import count
from typing import Any

import numpy as np

from .._describe.colors import COLORS
from .._tables.own import AUDIT, AUDIT_SKIPPED, SKIPPED
from .._workflows.session.desk import Desk
from .._workflows.session.groups import Naming
from .._workflows.session.session import Session
from .shelf import TOO_LARGE, UPLOAD_BYTES
from .standing import standing_of
from .studio import Studio

_RECENT = 6
_serials = count()  # Replies may overtake each other.


def state_of(studio: Studio) -> dict[str, Any]:
    return {
        "serial": next(_serials),
        "upload": {"bytes": UPLOAD_BYTES, "refusal": TOO_LARGE},
        "colors": COLORS,
        "shelf": [
            {"folder": table.folder.name, "title": table.source.title}
            for table in studio.shelf.tables()
        ],
        "table": _table(studio.session) if studio.session else None,
    }


def _table(session: Session) -> dict[str, Any]:
    desk, standing = session.desk, session.standing
    groups = _groups(session.naming, desk) if session.naming and desk else None
    unreached = sum(group["isUnreached"] for group in groups["level"]) if groups else 0
    return {
        "edition": session.edition,
        "title": session.source.title,
        "folder": str(session.folder),
        "fileHasChanged": session.file_has_changed,
        "errands": {
            name: {"status": errand.status, "error": errand.error, **errand.progress._asdict()}
            for name, errand in session.errands.items()
        },
        "desk": desk and _desk(desk),
        "groups": groups,
        "standing": standing_of(standing, desk, unreached) if standing and desk else None,
        "exports": {
            kind: [path.name for path in paths]
            for kind, (revision, paths) in session.exports.items()
            if revision == session.revision_for(kind)
        },
    }


def _desk(desk: Desk) -> dict[str, Any]:
    book, pool = desk.book, desk.pool
    marks = Counter(mark for key, mark in book.marks.items() if not book.is_open(key))
    return {
        "rows": pool.n_rows,
        "form": pool.form,
        "target": desk.target,
        "revision": desk.revision,
        "classes": list(book.counts.items()),
        "labelled": len(book.labels),
        "audited": marks[AUDIT],
        "skipped": marks[SKIPPED] + marks[AUDIT_SKIPPED],
        "lost": desk.lost_rows(),
        "recent": [
            {
                "key": str(key),
                "number": pool.numbers[desk.places[key]],
                "label": book.labels.get(key),
            }
            for key in desk.last_answered(_RECENT)
        ],
    }


def _groups(naming: Naming, desk: Desk) -> dict[str, Any]:
    leaves = naming.explored.leaves + 1  # from 0, for the rows with none
    size = 2 + max(max(group.leaves) for group in naming.level)
    held, labelled = (
        np.bincount(of, minlength=size)[1:] for of in (leaves, leaves[desk.labelled()])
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
