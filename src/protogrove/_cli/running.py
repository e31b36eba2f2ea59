"""Around every command: a quick start, and a one-line cause when it cannot go on."""

import gc
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from .._core.errors import USER_ERRORS, cause, worded
from .._core.wording import printable
from .interrupts import interruptible
from .options import as_flag

_INTERRUPTED = 130  # as a shell reports Ctrl-C


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # In the order of use, not of the alphabet.

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _plain_warnings(), interruptible():
                return super().invoke(ctx)
        except KeyboardInterrupt:
            notice("Interrupted.")
            ctx.exit(_INTERRUPTED)
        except BrokenPipeError:
            raise  # The reader of our output has left, and click ends quietly.
        except USER_ERRORS as error:
            raise click.ClickException(
                printable(" ".join(cause(error, as_flag).splitlines()))
            ) from error


def command(name: str) -> Callable[..., None]:
    """Its function in `commands`, which is loaded only now."""
    # The libraries make a million objects that live to the end. Searching those for garbage, while
    # they load and again at exit, would take a fifth of a short run.
    gc.disable()
    try:
        module = import_module(".commands", __package__)
        gc.freeze()
    finally:
        gc.enable()
    return getattr(module, name)


def notice(text: str) -> None:
    # By way of sys.stderr, which a running progress bar takes over so as to print above itself.
    print(printable(text), file=sys.stderr, flush=True)


@contextmanager
def _plain_warnings() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: notice(f"Warning: {_worded(message)}")
        yield


def _worded(warning: Warning | str) -> str:
    text = warning.args[0] if isinstance(warning, Warning) and warning.args else warning
    return worded(text, as_flag) if isinstance(text, str) else str(warning)
