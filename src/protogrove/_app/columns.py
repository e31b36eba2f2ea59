"""How the table was read, for the first screen. It also serves when reading has failed."""

from typing import Any

from .._workflows.session.session import Session

_TOLD_BY_COLUMN = ("Features", "Left out", "More")


def columns_of(session: Session) -> dict[str, Any]:
    seen, choices = session.seen, session.choices
    pool = session.desk.pool if session.desk else None
    roles = choices.roles | ({seen.label: "target"} if seen else {})
    return {
        "options": choices.values | ({"use": "all"} if pool and pool.uses_all else {}),
        "areChanged": choices.are_changed,
        "notes": [note for note in pool.notes if note[0] not in _TOLD_BY_COLUMN] if pool else [],
        "columns": [
            {
                "name": name,
                "examples": examples,
                "role": roles.get(name, "auto"),
                "kind": pool.kinds.get(name) if pool else None,
                "leftOut": pool.left_out.get(name) if pool else None,
            }
            for name, examples in (seen.examples.items() if seen else ())
        ],
    }
