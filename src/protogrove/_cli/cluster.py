"""`protogrove cluster`: find the groups."""

from collections.abc import Sequence
from pathlib import Path

from .._workflows.choosing import repeated_options
from .._workflows.cluster import Clustered, cluster
from .._workflows.request import Request
from .._workflows.settings import Settings
from .onward import next_round
from .outline import show_outline
from .printing import summarize
from .quoting import command_lines
from .session import in_terminal


def run(
    file: Path,
    settings: Settings,
    request: Request | None = None,
    leaves: bool = False,
    advice: Sequence[str] = (),
) -> None:
    with in_terminal(file) as source:
        result = cluster(source, settings, request or Request())
    advice = advice or _segmentation(file, result)
    summarize(result, lambda printer: show_outline(printer, result.outline, leaves), advice)


def _segmentation(file: Path, result: Clustered) -> list[str]:
    """Where no groups were found, the command for the best division."""
    count = next((level for level in result.outline.levels if level > 1), None)
    if len(result.outline.clusters) > 1 or result.request.clusters or not count:
        return []
    settings, size = result.job.settings, result.request.min_size
    given = {
        "--sep": {"\t": "tab", " ": "space"}.get(settings.sep or "", settings.sep),
        "--header": "none" if settings.header == 0 else settings.header,
        "--sheet": settings.sheet,
        "--encoding": settings.encoding,
        "--seed": settings.seed,
        "--min-size": size,
        "--clusters": count,
    }
    words = [str(word) for flag, value in given.items() if value for word in (flag, value)]
    words = [*repeated_options(result.job, result.features), *words]
    return [
        f"for the best segmentation, into {count} parts with no gaps between them, run",
        *command_lines("cluster", file, *words, "--out", next_round(result.job.out)),
    ]
