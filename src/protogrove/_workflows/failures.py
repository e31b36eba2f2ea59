"""The failures that are no bugs, and their causes in words. This loads no numerical library."""

import errno
import zlib

FAILURES = (ValueError, OSError, EOFError, zlib.error, ImportError, MemoryError)


def cause(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "There is not enough memory."
    if isinstance(error, EOFError | zlib.error):
        return f"The file is cut short or damaged ({error})."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Nothing was written, and earlier results are unchanged."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error)
