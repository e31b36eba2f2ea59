"""Around every command: a quick start, and a one-line cause when it cannot go on."""

import gc
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from .._workflows.failures import FAILURES, cause
from .interrupts import interruptible

_INTERRUPTED = 130  # as a shell reports Ctrl-C


# Control codes, and the marks that reverse the direction of text.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """Text in which a user's escape codes and line breaks are shown, and not obeyed."""
    return _ACTIVE.sub(lambda found: repr(found[0])[1:-1], text)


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
        except FAILURES as error:
            raise click.ClickException(harmless(" ".join(cause(error).splitlines()))) from error


def command(name: str) -> Callable[..., None]:
    """The `run` of a command's module."""
    # The libraries make a million objects that live to the end. Searching those for garbage, while
    # they load and again at exit, would take a fifth of a short run.
    gc.disable()
    try:
        module = import_module(f".{name}", __package__)
        gc.freeze()
    finally:
        gc.enable()
    return module.run


def notice(text: str) -> None:
    # By way of sys.stderr, which a running progress bar takes over so as to print above itself.
    print(harmless(text), file=sys.stderr, flush=True)


@contextmanager
def _plain_warnings() -> Iterator[None]:
    with warnings.catch_warnings():
        # Early rounds give about one label a class, and `Target` has refused measurements.
        warnings.filterwarnings("ignore", "The number of unique classes")
        warnings.showwarning = lambda message, *_, **__: notice(f"Warning: {message}")
        yield
