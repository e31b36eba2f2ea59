"""From the options to the features of a table."""

from collections.abc import Sequence
from dataclasses import replace

from .._columns.choosing import NoColumns, further_columns
from .._columns.encoder import TableEncoder, choices_of, reader_of
from .._columns.fitting import fit_encoding
from .._core.state import with_state
from .._tables import names
from .._tables.survey import Survey
from .._tables.target import Target
from .features import Features
from .job import Job

_HINT_ROWS = 5_000
# Why a column that the file declares so is left out, unless the user names it.
_DECLARED = {"text": "text", "date": "dates or times", "aside": "declared to be no feature"}


def features_of(job: Job, target: Target | None = None) -> tuple[Features, TableEncoder]:
    """Survey the table, and choose and scale its columns by a fair sample."""
    _encoder(job, target, "numeric")  # A mistyped name shows before the table is read.
    survey = job.survey(target)
    if target:
        target.check()
    try:
        encoder = _fitted(job, survey, target, job.settings.use or "numeric")
    except NoColumns:
        if job.settings.use:
            raise
        encoder = _fitted(job, survey, target, "all")
    reader, further = reader_of(encoder), []
    if encoder.use == "numeric":
        rows = survey.fair_rows.iloc[:: len(survey.fair_rows) // _HINT_ROWS + 1]
        further = further_columns(rows, reader.encoding.ignored, reader.spelling)
    return Features(job.table, survey, reader, target, job.spread, further), encoder


def _encoder(job: Job, target: Target | None, use: str) -> tuple[TableEncoder, dict[str, str]]:
    """With the reasons for the columns that are left out before it looks."""
    table, settings = job.table, job.settings
    columns, ignore, categorical, text = (
        columns_named(given, table.names)
        for given in (settings.columns, settings.ignore, settings.categorical, settings.text)
    )
    reasons = {target.name: "the target"} if target else {}
    for flag, named in [("--columns", columns), ("--text", text)]:
        if target and target.name in named:
            raise ValueError(f"{target.name!r} is the target, so it cannot be among {flag}.")
    declared = [n for n in table.nominal if n not in [*ignore, *categorical, *text, *reasons]]
    if use == "all":
        categorical += [name for name in declared if not columns or name in columns]
    else:
        reasons |= {name: "categories" for name in declared if name not in columns}
    spoken_for = {*columns, *ignore, *categorical, *text, *reasons}
    reasons |= {
        name: _DECLARED[kind]
        for name, kind in table.declared.items()
        if kind in _DECLARED and name not in spoken_for and (kind, use) != ("date", "all")
    }
    encoder = TableEncoder(
        columns or None,
        ignore=[*ignore, *reasons] or None,
        scale=settings.scale or ("auto" if use == "all" else "standard"),
        na_values=list(settings.na) or None,
        use=use,
        categorical=categorical or None,
        dayfirst=settings.dayfirst,
        text=text or None,
        embedder=settings.embedder,
        text_weight=settings.text_weight,
    )
    return encoder, reasons


def _fitted(job: Job, survey: Survey, target: Target | None, use: str) -> TableEncoder:
    encoder, reasons = _encoder(job, target, use)
    spelled = job.table.respelled(cells := survey.fair_rows)
    encoding = fit_encoding(spelled, choices_of(encoder))
    commas = [] if spelled is cells else [n for n in cells if (spelled[n] != cells[n]).any()]
    encoding = encoding.with_decimals(dict.fromkeys(commas, ","))
    return with_state(encoder, replace(encoding, ignored=encoding.ignored | reasons))


def columns_named(given: Sequence[str], present: Sequence[str]) -> list[str]:
    """The columns in lists such as "a,b". A column's name may itself hold a comma."""
    lists = ([text] if names.lookup(text, present) else text.split(",") for text in given)
    return [names.find(name.strip(), present) for parts in lists for name in parts if name.strip()]


def repeated_options(job: Job, features: Features) -> list[str]:
    """The options by which a table that this job wrote gives the same features again."""
    settings = job.settings
    use = "all" if features.encoding.centers is not None else "numeric"
    encoder, target = _encoder(job, features.target, use)[0], features.target
    keeps_spelling = job.files[0].endswith(".csv")  # Other formats have numbers as numbers.
    given = {
        "--columns": encoder.columns,
        "--ignore": [name for name in encoder.ignore or () if not target or name != target.name],
        "--use": [use] * (use == "all"),
        "--categorical": encoder.categorical,
        "--text": encoder.text,
        "--embedder": [settings.embedder] if settings.embedder else [],
        "--text-weight": [f"{settings.text_weight:g}"] * (settings.text_weight != 1),
        "--scale": [settings.scale] if settings.scale else [],
        "--decimal": [settings.decimal] if settings.decimal and keeps_spelling else [],
        "--na": settings.na,
        "--dates": [settings.dates] if settings.dates else [],
    }
    return [word for flag, values in given.items() for one in values or () for word in (flag, one)]
