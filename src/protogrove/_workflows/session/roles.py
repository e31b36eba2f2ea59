"""From what a person says of single columns to the lists of columns in the settings."""

from dataclasses import replace
from typing import Any

from ..._columns.choosing import NoColumns
from ..choosing import columns_named, features_of
from ..settings import Settings, Source
from .glance import Glance, only_reading

ROLES = {"use": "columns", "category": "categorical", "text": "text", "ignore": "ignore"}


def with_roles(source: Source, settings: Settings, seen: Glance, roles: dict[str, str]) -> Settings:
    present = list(seen.examples)
    roles = {name: role for name, role in roles.items() if name in present and name != seen.label}
    lists: dict[str, Any] = {}
    for role, field in ROLES.items():
        kept = [
            name for name in columns_named(getattr(settings, field), present) if name not in roles
        ]
        lists[field] = (*kept, *(name for name in roles if roles[name] == role))
    if lists["columns"] and not settings.columns:  # To insist on one takes a list of them all.
        others = replace(replace(settings, **lists), columns=())
        lists["columns"] += tuple(_used(source, others, seen, lists["columns"]))
    return replace(settings, **lists)


def without_labels(settings: Settings, seen: Glance) -> Settings:
    return replace(settings, ignore=(*settings.ignore, *[seen.label] * seen.has_labels))


def _used(source: Source, settings: Settings, seen: Glance, but: tuple[str, ...]) -> list[str]:
    with only_reading(source, without_labels(settings, seen)) as job:
        try:
            return [name for name in features_of(job)[0].encoding.columns if name not in but]
        except NoColumns:
            return []
