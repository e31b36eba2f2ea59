"""From the options to the features of a table."""

from collections.abc import Sequence
from dataclasses import replace

from .._columns.encoder import TableEncoder, choices_of, reader_of
from .._columns.fitting import fit_encoding
from .._core.state import with_state
from .._tables import names
from .._tables.target import Target
from .features import Features
from .job import Job


def features_of(job: Job, target: Target | None = None) -> tuple[Features, TableEncoder]:
    """Survey the table, and choose and scale its columns by a fair sample."""
    table, settings = job.table, job.settings
    columns, ignore = (_named(given, table.names) for given in (settings.columns, settings.ignore))
    reasons = {name: "categories" for name in table.nominal if name not in columns + ignore}
    if target:
        if target.name in columns:
            raise ValueError(f"{target.name!r} is the target, so it cannot be among --columns.")
        reasons[target.name] = "the target"
    survey = job.survey(target)
    if target:
        target.check()
    encoder = TableEncoder(
        columns or None,
        ignore=[*ignore, *reasons] or None,
        scale=settings.scale,
        na_values=list(settings.na) or None,
    )
    encoding = fit_encoding(table.respelled(survey.fair_rows), choices_of(encoder))
    with_state(encoder, replace(encoding, ignored=encoding.ignored | reasons))
    return Features(table, survey, reader_of(encoder), target, job.spread), encoder


def _named(given: Sequence[str], present: Sequence[str]) -> list[str]:
    """The columns in lists such as "a,b". A column's name may itself hold a comma."""
    lists = ([text] if names.lookup(text, present) else text.split(",") for text in given)
    return [names.find(name.strip(), present) for parts in lists for name in parts if name.strip()]


def repeated_options(job: Job, features: Features) -> list[str]:
    """The options by which a table that this job wrote gives the same features again."""
    settings, present = job.settings, job.table.names
    columns = _named(settings.columns, present)
    ignore = _named(settings.ignore, present)
    ignore += [name for name in job.table.nominal if not columns and name not in ignore]
    given = {
        "--columns": columns,
        "--ignore": [
            name for name in ignore if not features.target or name != features.target.name
        ],
        "--scale": [settings.scale] if settings.scale != "standard" else [],
        "--decimal": [settings.decimal] if settings.decimal else [],
        "--na": list(settings.na),
    }
    return [word for flag, values in given.items() for value in values for word in (flag, value)]
