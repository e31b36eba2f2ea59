"""The container: named arrays and a JSON header in a zip file, under one checksum."""

import hashlib
import io
import json
import struct
import zipfile
from math import prod
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from .. import __version__

FORMAT = "protogrove model"
VERSION = 3
MOST_BYTES = 2**30
MOST_HEADER_BYTES = 2**24

_MOST_DIRECTORY_BYTES = 2**16
_HEADER, _CHECKSUM = "header.npy", "checksum.npy"
_FOREIGN = "it is not a protogrove model file"


class BadFile(ValueError):
    """Why a file cannot be loaded, worded to follow a colon."""


class Damaged(BadFile):
    def __init__(self, detail: str) -> None:
        super().__init__(f"it is damaged or was altered ({detail})")


class Contents(NamedTuple):
    header: dict[str, Any]
    arrays: dict[str, np.ndarray]
    intact: bool = True  # whether the checksum holds


def write(path: Path, contents: Contents) -> None:
    header = {"format": FORMAT, "version": VERSION, "written_by": __version__, **contents.header}
    members = {_HEADER: _packed(_as_array(json.dumps(header, allow_nan=False).encode()))}
    members |= {f"{name}.npy": _packed(array) for name, array in contents.arrays.items()}
    members[_CHECKSUM] = _packed(_checksum(members))
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data)  # No date: equal models, equal bytes.
    if path.stat().st_size > MOST_BYTES or len(members[_HEADER]) > MOST_HEADER_BYTES:
        raise ValueError(f"The model is too large to save: {_limits()}.")


def read(path: Path) -> Contents:
    with path.open("rb") as file:
        size = _check_outside(file)
        try:
            with zipfile.ZipFile(file) as archive:
                header, members = _members(archive, size)
        except BadFile:
            raise
        except (zipfile.BadZipFile, EOFError, OSError, RuntimeError, ValueError) as error:
            raise Damaged(str(error) or "a part ends early") from error
    stored = members.pop(_CHECKSUM, None)
    intact = stored is not None and np.array_equal(_unpacked(_CHECKSUM, stored), _checksum(members))
    del members[_HEADER]
    arrays = {name.removesuffix(".npy"): _unpacked(name, data) for name, data in members.items()}
    return Contents(header, arrays, intact)


def _check_outside(file: IO[bytes]) -> int:
    """The file's size, if its two ends look right. `zipfile` would read a directory of any size."""
    if file.read(4) != b"PK\x03\x04":
        raise BadFile(_FOREIGN)
    size = file.seek(0, io.SEEK_END)
    if size > MOST_BYTES:
        raise BadFile(f"it is too large; {_limits()}")
    file.seek(max(size - 42, 0))
    zip64, end, directory_bytes = struct.unpack("<4s16x4s8xI6x", file.read().rjust(42))
    if end != b"PK\x05\x06":
        raise BadFile("it is cut short, or its end is damaged")
    if directory_bytes > _MOST_DIRECTORY_BYTES or zip64 == b"PK\x06\x07":
        raise BadFile(f"{_FOREIGN}; it has too many parts")
    return size


def _members(archive: zipfile.ZipFile, size: int) -> tuple[dict[str, Any], dict[str, bytes]]:
    if _HEADER not in archive.namelist():
        raise BadFile(_FOREIGN)
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > MOST_BYTES or archive.getinfo(_HEADER).file_size > MOST_HEADER_BYTES:
        raise BadFile(f"it is too large; {_limits()}")
    # Nothing is compressed, so that a file can ask for no more memory than its size accounts for.
    if archive.getinfo(_HEADER).compress_type == zipfile.ZIP_STORED:
        header = _parsed(archive.read(_HEADER))
        if unpacked <= size and not any(member.compress_type for member in archive.infolist()):
            return header, {name: archive.read(name) for name in archive.namelist()}
    raise Damaged("its parts are compressed, or larger than the file")


def _parsed(data: bytes) -> dict[str, Any]:
    header = json.loads(_unpacked(_HEADER, data).tobytes())
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise BadFile(_FOREIGN)
    version = header.get("version")
    if type(version) is not int or version < 1:
        raise Damaged("it has no format version")
    if version > VERSION:
        raise BadFile(
            f"it has the newer format version {version}, and protogrove {__version__} reads up to "
            f"version {VERSION}. Upgrade protogrove"
        )
    return header


def _packed(array: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    npy.write_array(buffer, np.ascontiguousarray(array), version=(1, 0), allow_pickle=False)
    return buffer.getvalue()


def _unpacked(name: str, data: bytes) -> np.ndarray:
    buffer = io.BytesIO(data)
    try:
        npy.read_magic(buffer)
        shape, _, dtype = npy.read_array_header_1_0(buffer)
        # NumPy would set memory aside for whatever shape is claimed.
        if dtype.itemsize and prod(shape) * dtype.itemsize == len(data) - buffer.tell():
            return npy.read_array(io.BytesIO(data), allow_pickle=False)
    except Exception as error:  # NumPy parses the header as Python, and fails in as many ways.
        raise Damaged(f"{name!r:.60} is not a plain array") from error
    raise Damaged(f"{name!r:.60} is not a plain array of the size that it claims")


def _checksum(members: dict[str, bytes]) -> np.ndarray:
    digest = hashlib.sha256()
    for name in sorted(members):
        digest.update(name.encode())
        digest.update(members[name])
    return _as_array(digest.digest())


def _as_array(data: bytes) -> np.ndarray:
    return np.frombuffer(data, np.uint8)


def _limits() -> str:
    return (
        f"the limit is {MOST_BYTES >> 20:,} MiB, and {MOST_HEADER_BYTES >> 20} MiB for the header"
    )
