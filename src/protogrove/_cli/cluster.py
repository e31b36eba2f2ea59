"""`protogrove cluster`: find the groups."""

from collections.abc import Sequence
from pathlib import Path

from .._workflows.cluster import cluster
from .._workflows.request import Request
from .._workflows.settings import Settings
from .outline import show_outline
from .printing import summarize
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
    summarize(result, lambda printer: show_outline(printer, result.outline, leaves), advice)
