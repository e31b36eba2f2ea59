"""Put a report's data, the script and the style into one HTML file."""

import base64
import hashlib
import re
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

from .. import __version__
from .._core.wording import counted
from .._describe.colors import COLORS
from .classes import of_classes
from .clusters import of_clusters
from .columns import as_json, short
from .data import ENOUGH_ROWS, ReportData
from .headlines import Opening
from .sections import element, section, shares_section

# The page is one file, so these modules are joined in this order, without their imports.
_SCRIPTS = (
    *("common", "kinds", "model", "media", "cut", "cards", "tree", "marks", "scatter"),
    *("charts", "profile", "tables", "spread", "umatrix", "labels", "frame", "main"),
)
_MODULE_SYNTAX = re.compile(r'^import [^;]* from "\./\w+\.js";\n|^export ', re.MULTILINE)
_NOTES = 40
_NOTE_CHARACTERS = 1_000


def render(report: ReportData) -> str:
    """The report as one HTML document."""
    model: Any = report.model
    opening, data = (of_clusters if model.classes is None else of_classes)(report, model)
    data |= {"colors": COLORS, "place": report.place, "nRows": int(report.n_rows)}
    data["enoughRows"] = ENOUGH_ROWS
    d3 = f"/*\n{_asset('vendor/d3-LICENSE')}*/\n{_asset('vendor/d3.min.js')}"
    script = _MODULE_SYNTAX.sub("", "\n".join(_asset(f"{name}.js") for name in _SCRIPTS))
    texts = opening._asdict() | {"title": short(report.title, 200), "held": _held(report, data)}
    page = Template(_asset("page.html")).substitute(
        {name: escape(text) for name, text in texts.items()},
        notes="".join(f"<li>{escape(note)}</li>" for note in _notes(report)),
        sections=_sections(report),
        version=__version__,
        style=_asset("style.css"),
        data=as_json(data),
        d3=d3,
        script=script,
        allowed_scripts=f"{_fingerprint(d3)} {_fingerprint(script)}",
    )
    return page.encode(errors="replace").decode()  # A file's name may hold bytes that are no text.


def render_static(report: ReportData, opening: Opening, sections: Iterable[str], held: str) -> str:
    """A report that is made of `sections` alone. `held` says which rows of the data are in them."""
    texts = opening._asdict() | {"title": short(report.title, 200), "held": held}
    page = Template(_asset("static.html")).substitute(
        {name: escape(text) for name, text in texts.items()},
        notes="".join(f"<li>{escape(note)}</li>" for note in _notes(report)),
        sections="\n".join(sections),
        version=__version__,
        style=_asset("style.css"),
    )
    return page.encode(errors="replace").decode()


def inline(page: str) -> str:
    """A rendered report as an element of another page, whose scripts and styles it cannot reach."""
    return (
        f'<iframe srcdoc="{escape(page)}" sandbox="allow-scripts allow-downloads allow-modals" '
        'title="protogrove report" style="width: 100%; height: 800px; border: 0"></iframe>'
    )


def _sections(report: ReportData) -> str:
    if report.changes:
        sentences = (element("p", sentence) for sentence in report.changes)
        return section("changes", "Since the earlier model", "", *sentences)
    return shares_section(report.diagnostics) if report.diagnostics else ""


def _notes(report: ReportData) -> list[str]:
    notes = [short(note, _NOTE_CHARACTERS) for note in report.notes]
    more = [f"And {counted(len(notes) - _NOTES, 'more note')}."] if notes[_NOTES:] else []
    return notes[:_NOTES] + more


def _held(report: ReportData, data: dict[str, Any]) -> str:
    """What the file gives away, and what it leaves out to stay small."""
    held, shown = len(data["ids"]), len(data["features"])
    if held >= report.n_rows:
        text = f"all {held:,}. Share it only as you would share them."
    else:
        text = (
            f"a sample of {held:,} out of {report.n_rows:,}. Share it only as you would share "
            "them. Sizes are those of the whole table; charts and typical values come from the "
            "sample."
        )
    if shown < data["nFeatures"]:
        text += f" Of {data['nFeatures']:,} features, it shows the {shown} that differ most."
    return text


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


def _fingerprint(script: str) -> str:
    """How the page's security policy names a script. The browser runs no other."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
