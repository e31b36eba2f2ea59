"""Everything that programs may rely on is pinned in public_api.txt.

A line there is a promise. Add lines for what is new, and extend one only so that every call that
it allows still works. `python -m tests.test_public_api` prints the lines of today's code.
"""

import inspect
from functools import cached_property
from pathlib import Path

import click
import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

import protogrove
from protogrove._cli import main

MODULES = [protogrove, protogrove.metrics, protogrove.plots, protogrove.distributed]
READ = property | cached_property


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    plain = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return str(inspect.Signature(plain))


def members(kind):
    """Its own methods and properties, and for an estimator what `fit` adds."""
    for name, member in inspect.getmembers(kind, lambda m: callable(m) or isinstance(m, READ)):
        function = getattr(member, "fget", getattr(member, "func", member))
        if not name.startswith("_") and function.__module__.startswith("protogrove"):
            yield name if isinstance(member, READ) else name + signature(member)
    if issubclass(kind, BaseEstimator):
        X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["a", "b"])
        fitted = vars(kind().fit(X, np.arange(200) % 2))
        yield from sorted(name for name in fitted.keys() - vars(kind()) if name[0] != "_")


def library():
    for module in MODULES:
        prefix = f"{module.__name__}.".removeprefix("protogrove.")
        for name in module.__all__:
            if callable(thing := getattr(module, name)):
                yield prefix + name + signature(thing)
            if inspect.isclass(thing):
                yield from (f"{name}.{member}" for member in members(thing))


def commands():
    for name, command in main.commands.items():
        for parameter in command.params:
            call = f"protogrove {name} {' '.join(parameter.opts)}"
            choices = parameter.type.choices if isinstance(parameter.type, click.Choice) else []
            yield from [f"{call} {choice}" for choice in choices] or [call]


def test_the_public_names_parameters_and_flags_are_the_pinned_ones():
    pinned = Path(__file__).with_name("public_api.txt").read_text(encoding="utf-8")
    assert [*library(), *commands()] == pinned.splitlines()


def test_all_other_modules_are_private():
    folder = Path(protogrove.__file__).parent
    modules = {path.relative_to(folder).with_suffix("").as_posix() for path in folder.rglob("*.py")}
    assert {name for name in modules if "/_" not in f"/{name}"} == {"distributed", "plots"}


if __name__ == "__main__":
    print(*library(), *commands(), sep="\n")
