"""Commands to be pasted into sh, cmd or PowerShell."""

import re
import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import PurePath

_BARE = re.compile(r"--?[a-z][a-z-]*|[\w./][\w./:-]*")


def command_lines(*words: str | PurePath, windows: bool = sys.platform == "win32") -> list[str]:
    """One line that all three shells read alike or, where there is none, this system's."""
    plain = ["protogrove", *(w.as_posix() if isinstance(w, PurePath) else w for w in words)]
    if not any(re.search(r'["`!\\]|\$(?! |$)', word) for word in plain):
        return [_joined(plain, lambda word: f'"{word}"')]
    if not windows:
        return [shlex.join(plain)]
    return [
        _joined(plain, lambda word: '"' + re.sub(r'(\\*)("|$)', r"\1\1\2\2", word) + '"'),
        "or, in PowerShell,",
        _joined(plain, lambda word: "'" + word.replace("'", "''") + "'"),
    ]


def _joined(words: Sequence[str], quoted: Callable[[str], str]) -> str:
    return " ".join(word if _BARE.fullmatch(word) else quoted(word) for word in words)
