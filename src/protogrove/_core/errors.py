"""Messages that name an option, and the errors that are no bugs."""

import errno
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple, Self

USER_ERRORS = (ValueError, OSError, EOFError, zlib.error, ImportError, MemoryError)


class Option(NamedTuple):
    """An option by its name in Python, with the value that helps if there is one."""

    name: str
    value: Any = None


# How an interface names an option: as a keyword, a flag or a control.
OptionFormat = Callable[[Option], str]


def as_keyword(option: Option) -> str:
    return f"`{option.name}`" if option.value is None else f"{option.name}={option.value!r}"


class Message(str):
    """Text and options, as in `Message("Choose one with ", Option("sheet"), ".")`.

    As a string, it names them as Python's keywords. `worded` names them in another way.
    """

    parts: tuple[str | Option, ...]

    def __new__(cls, *parts: str | Option) -> Self:
        message = super().__new__(cls, _joined(parts, as_keyword))
        message.parts = parts
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.parts


def worded(text: str, format: OptionFormat) -> str:
    return _joined(text.parts, format) if isinstance(text, Message) else text


def _joined(parts: tuple[str | Option, ...], format: OptionFormat) -> str:
    return "".join(format(p) if isinstance(p, Option) else worded(p, format) for p in parts)


class OptionError(ValueError):
    """Bad input that an option can mend. It takes the parts of a `Message`."""

    def __init__(self, *parts: str | Option) -> None:
        super().__init__(Message(*parts))


def cause(error: Exception, format: OptionFormat) -> str:
    """One of the `USER_ERRORS`, in words."""
    if isinstance(error, OptionError):
        return worded(error.args[0], format)
    if isinstance(error, MemoryError):
        return "There is not enough memory."
    if isinstance(error, EOFError | zlib.error):
        return f"The file is cut short or damaged ({error})."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Nothing was written, and earlier results are unchanged."
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error)
