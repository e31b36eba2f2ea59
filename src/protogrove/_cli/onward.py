"""The options of the command that a summary offers next."""

import re
from pathlib import Path

from .._workflows.choosing import repeated_options
from .._workflows.result import Result


def same_features(result: Result, target: str) -> list[str]:
    """The options that take the written table on, with the same features and in its format."""
    job = result.job
    form = ["--format", job.settings.format] if job.settings.format else []
    options = repeated_options(job, result.features)
    for name, reason in result.features.encoding.ignored.items():
        if "counts the rows of" in reason:  # That no longer shows once the rows are reordered.
            options += ["--ignore", name]
    return ["--target", target, *options, *form]


def next_round(out: Path) -> Path:
    """`trees-suggest` is followed by `trees-suggest-2`, and `round-2` by `round-3`."""
    stem = str(out) if out.name not in ("", "..") else str(out / "round")
    numbered = re.fullmatch(r"(.*-)(\d+)", stem)
    folder = Path(f"{numbered[1]}{int(numbered[2]) + 1}" if numbered else f"{stem}-2")
    return next_round(folder) if folder.exists() else folder
