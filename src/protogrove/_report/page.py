"""Put a study, the script and the style into one HTML file."""

import html
import os

from .._files import replacing
from .study import Study


def write_page(study: Study, path: str | os.PathLike[str]) -> None:
    """Write the report. It appears whole or not at all."""
    notes = "".join(f"<li>{html.escape(note)}" for note in study.notes)
    with replacing(path) as draft:
        page = f"<!doctype html><title>{html.escape(study.title)}</title><ul>{notes}</ul>"
        draft.write_text(page, encoding="utf-8")
