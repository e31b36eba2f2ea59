"""A `PrototypeClassifier` of an older format, as today's records store it."""

from typing import Any

from .._core.records import Stored


def upgraded(version: int, parameters: dict[str, Any], stored: Stored) -> Stored:
    return stored
