"""Which files of a folder make one Parquet table, and the columns that they have together."""

import re
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet

from .. import limits
from ..names import listed

_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,8}")

Keys = dict[str, str | None]  # of Hive partitions, from folders such as `site=east`


def parts_of(path: Path) -> dict[Path, Keys]:
    """The files in the order of their names. As in pyarrow, `_` and `.` hide a file or a folder."""
    if not path.is_dir():
        return {path: {}}
    found = {}
    for file in sorted(path.rglob("*.parquet"), key=_natural):
        steps = file.relative_to(path).parts
        if file.is_file() and not any(step[0] in "._" for step in steps):
            pairs = (map(unquote, step.split("=", 1)) for step in steps[:-1] if "=" in step)
            found[file] = {key: None if value == _NULL_KEY else value for key, value in pairs}
    if not found:
        raise ValueError("The folder holds no .parquet file.")
    return found


def joint_schema(parts: dict[Path, Keys]) -> pa.Schema:
    """Each column with a type that holds its cells in every file. It has the first's metadata."""
    schemas = {file: pyarrow.parquet.read_schema(file) for file in parts}
    first = next(iter(schemas.values()))
    keys = [key for key in {k: 0 for own in parts.values() for k in own} if key not in first.names]
    limits.check_columns(len(first) + len(keys))
    for file, schema in schemas.items():
        if len(set(schema.names)) < len(schema.names):
            raise ValueError("Two columns of the Parquet file have the same name.")
        if differing := {*first.names, *keys} ^ {*schema.names, *parts[file]}:
            raise ValueError(f"{file} differs from the first file in {listed(sorted(differing))}.")
    fields = [(name, _joint_type(name, schemas)) for name in first.names]
    for key in keys:
        # Only where nothing is lost: the zero of `zip=01234` is part of the value.
        whole = all(_WHOLE.fullmatch(own.get(key) or "0") for own in parts.values())
        fields.append((key, pa.int32() if whole else pa.string()))
    return pa.schema(fields, first.metadata)


def _joint_type(name: str, schemas: dict[Path, pa.Schema]) -> pa.DataType:
    types = {file: own.field(name).type for file, own in schemas.items() if name in own.names}
    if len(set(types.values())) > 1:
        # Writers give a column that holds nothing any type.
        types = {file: kind for file, kind in types.items() if _holds_any(file, name)} or types
    kinds = list(dict.fromkeys(types.values()))
    if len(kinds) > 1 and not all(map(pa.types.is_dictionary, kinds)):
        kinds = [kind.value_type if pa.types.is_dictionary(kind) else kind for kind in kinds]
    try:
        each = [pa.schema({name: kind}) for kind in kinds]
        return pa.unify_schemas(each, promote_options="permissive").field(name).type
    except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
        where = {kind: file.name for file, kind in reversed(types.items())}
        clash = listed(f"{kind} in {file}" for kind, file in reversed(where.items()))
        raise ValueError(f"Column {name!r} has types that do not go together: {clash}.") from error


def _holds_any(file: Path, name: str) -> bool:
    with pyarrow.parquet.ParquetFile(file) as opened:
        batches = opened.iter_batches(columns=[name], use_threads=False)
        return any(batch[name].null_count < len(batch) for batch in batches)


def _natural(path: Path) -> list[str]:
    """A sort key by which part.2 comes before part.10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]
