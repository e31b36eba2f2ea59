"""Save and load an estimator, or a Pipeline of a TableEncoder or a scaler and one."""

import os
from pathlib import Path
from typing import Any

from sklearn.pipeline import Pipeline

from .._columns.encoder import TableEncoder
from .._core.estimator import PrototypeEstimator, notes_of, view_of
from .._core.files import replacing
from .._core.records import InvalidState, is_text, require
from . import archive, steps
from .archive import BadFile, Contents, Damaged
from .scalers import is_scaler


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a fitted model to a file that holds no code, and that later releases can load.

    Results for the training rows, such as `labels_`, are not stored. If saving fails, an earlier
    file at `path` stays as it was.

    Parameters
    ----------
    model : estimator or Pipeline
        One of protogrove's estimators, or a `Pipeline` of a `TableEncoder` and one. One of
        scikit-learn's scalers may stand in the encoder's place.
    path : str or path
        Used as it is given; ".npz" is the usual ending.

    Examples
    --------
    >>> import tempfile, pathlib
    >>> from protogrove import TableEncoder, save
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "model.npz")
    ...     save(TableEncoder().fit([[1.5], [2.5]]), path)
    ...     path.exists()
    True
    """
    named = model.steps if isinstance(model, Pipeline) else [(None, model)]
    entries = []
    arrays: steps.Arrays = {}
    for position, (name, estimator) in enumerate(named):
        entry, own = steps.pack(estimator)
        entries.append({"name": name, **entry})
        arrays |= {f"{position}.{field}": array for field, array in own.items()}
    if isinstance(model, Pipeline) and not _is_encoder_and_estimator([step for _, step in named]):
        raise TypeError(
            "A saved Pipeline has two steps: a TableEncoder, then an estimator. A scaler may take "
            "the encoder's place."
        )
    if is_scaler(model):
        raise TypeError(
            f"A {type(model).__name__} is saved only in a Pipeline, before an estimator."
        )
    contents = Contents({"steps": entries}, arrays)
    try:
        _restored(contents)
    except BadFile as error:  # Better now than on the day that the file is needed.
        raise ValueError(f"Cannot save this model: {error}.") from None
    with replacing(path) as draft:
        archive.write(draft, contents)


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model that `save` or a command wrote. No code in the file is ever run.

    Parameters
    ----------
    path : str or path
        A file of this release or of an earlier one.

    Returns
    -------
    estimator or Pipeline
        Ready to `predict`. A `Pipeline` with a `TableEncoder` takes a raw DataFrame, and finds its
        columns by name.

    Raises
    ------
    ValueError
        If the file is cut short, altered, too large, of a newer format, or no model file.

    Examples
    --------
    >>> import tempfile, pathlib
    >>> from protogrove import TableEncoder, load, save
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "model.npz")
    ...     save(TableEncoder().fit([[1.5], [2.5]]), path)
    ...     load(path).transform([[2.5]])
    array([[1.]])
    """
    try:
        return _restored(archive.read(Path(path)))
    except BadFile as error:
        raise ValueError(f"Cannot load {os.fspath(path)!r}: {error}.") from None


def _restored(contents: Contents) -> Any:
    try:
        return _model_in(contents)
    except InvalidState as error:
        raise Damaged(str(error)) from None


def _model_in(contents: Contents) -> Any:
    version = contents.header.get("version", archive.VERSION)
    entries = contents.header.get("steps", [])
    require(
        isinstance(entries, list)
        and len(entries) in (1, 2)
        and all(isinstance(entry, dict) for entry in entries),
        "its header does not list one or two steps",
    )
    parts = [
        steps.unpack(entry, _arrays_of(contents, f"{position}."), version)
        for position, entry in enumerate(entries)
    ]
    model = (
        parts[0] if len(parts) == 1 else _joined([entry.get("name") for entry in entries], parts)
    )
    _check_notes(parts[-1])
    # Last, so that a fault that has a name is reported by it.
    require(contents.intact, "its checksum does not match")
    return model


def _check_notes(estimator: Any) -> None:
    if isinstance(estimator, PrototypeEstimator):
        notes = notes_of(estimator)
        if lengths := {len(notes.sizes or ()), len(notes.names or ())} - {0}:
            count = view_of(estimator).leaf_groups.max() + 1
            require(lengths == {count}, "its notes are not on its clusters or classes")


def _arrays_of(contents: Contents, prefix: str) -> steps.Arrays:
    arrays = contents.arrays.items()
    return {name.removeprefix(prefix): array for name, array in arrays if name.startswith(prefix)}


def _joined(names: list[Any], parts: list[Any]) -> Pipeline:
    encoder, estimator = parts
    require(all(map(is_text, names)) and names[0] != names[1], "its steps lack names")
    require(_is_encoder_and_estimator(parts), "its steps are not an encoder and an estimator")
    require(
        len(encoder.get_feature_names_out()) == estimator.n_features_in_,
        "its steps differ in their features",
    )
    if hasattr(estimator, "feature_names_in_"):  # It was fitted on a DataFrame, and expects one.
        encoder.set_output(transform="pandas")
    return Pipeline(list(zip(names, parts)))


def _is_encoder_and_estimator(parts: list[Any]) -> bool:
    return [isinstance(part, TableEncoder) or is_scaler(part) for part in parts] == [True, False]
