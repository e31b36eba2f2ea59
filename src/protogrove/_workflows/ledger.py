"""What protogrove wrote into a folder. A file that differs from it is someone's work."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from .settings import FORMATS

LEDGER = ".protogrove.json"
_VERSION = 1


@dataclass(frozen=True)
class Ledger:
    digests: dict[str, str] = field(default_factory=dict)  # by the file's name
    target: str | None = None  # the column of labels in the table that `suggest` wrote

    @classmethod
    def of(cls, folder: Path) -> Self:
        """One that is missing, damaged or of a later version vouches for no file."""
        try:
            stored = json.loads((folder / LEDGER).read_bytes())
            if stored["version"] == _VERSION:
                return cls(dict(stored["sha256"]), stored["target"])
        except (OSError, ValueError, LookupError, TypeError):
            pass
        return cls()

    def write(self, folder: Path) -> None:
        stored = {"version": _VERSION, "sha256": self.digests, "target": self.target}
        (folder / LEDGER).write_text(json.dumps(stored, indent=1, sort_keys=True) + "\n")

    def may_be_edited(self, path: Path) -> bool:
        """With no entry, any table may be: people type in those."""
        if not path.is_file():
            return False
        if path.name in self.digests:
            return digest(path) != self.digests[path.name]
        return path.suffix[1:] in FORMATS


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
