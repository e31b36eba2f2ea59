"""One table's session: what has been read, found and learned, and the work that is under way.

Callers hold the crew's lock. So do the workers, when they hand in a result.
"""

import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from ..claiming import claimed
from ..settings import Settings, Source
from .choices import Choices
from .desk import Desk, answered
from .exports import export_labelled, export_to_label
from .glance import Glance, glance
from .groups import Explored, Naming, explore, export_groups
from .lessons import Lesson, learn_lesson
from .pool import Pool, Recipe, read_pool
from .standing import LEVELS, Standing, weigh
from .store import STORE, Store
from .worker import Errand, Worker

_editions = count(1)


class Crew:
    """Two workers, so that no export or clustering keeps the model from learning."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.learner, self.helper = Worker(self.lock), Worker(self.lock)

    def close(self) -> None:
        self.learner.close()
        self.helper.close()


class Session:
    def __init__(
        self, source: Source, settings: Settings, target: str | None, folder: Path, crew: Crew
    ) -> None:
        self.source, self.folder, self._crew = source, folder, crew
        if source.origin.is_dir() and folder.resolve().is_relative_to(source.origin.resolve()):
            raise ValueError(f"{folder} lies inside the input folder. Choose another with --out.")
        if folder.exists() and not folder.is_dir():
            raise ValueError(f"{folder} is a file, but --out names a folder.")
        with ExitStack() as stack:
            stack.enter_context(claimed(folder))
            self.store = Store(folder / STORE)
            stack.callback(self.store.close)
            self.choices = Choices(self.store, settings, target)
            self._held = stack.pop_all()
        self.errands: dict[str, Errand] = {}
        self.read()

    def close(self) -> None:
        self._forget()
        self._held.close()

    def read(self) -> None:
        """From the start, by the present choices."""
        self._forget()
        self._stamp = _stamp(self.source.path)
        task = partial(glance, self.source, self.choices.settings, self.choices.values["target"])
        self.errands["read"] = self._crew.learner.start(task, self._glanced)

    @property
    def file_has_changed(self) -> bool:
        return _stamp(self.source.path) != self._stamp

    def explore(self) -> None:
        pool = self.ready.pool
        task = partial(explore, pool.recipe, pool.cells.index, self.folder / ".explored")
        self._start("explore", self._crew.helper, task, self._explored)

    def learn(self) -> None:
        """Catch up with the labels. They are weighed only while no lesson is due."""
        desk, learner = self.ready, self._crew.learner
        if "learn" in self.errands and self.errands["learn"].status == "running":
            return
        if self._learned < desk.revision:
            self._cancel("weigh")
            task = partial(learn_lesson, desk.homework())
            self._start("learn", learner, task, partial(self._taught, desk.revision))
        else:
            self._start(
                "weigh", learner, partial(weigh, desk.homework(), desk.lesson), self._weighed
            )

    def export(self, kind: str, format: str, accept: float | None = None) -> None:
        recipe, task = self.ready.pool.recipe, None
        if accept in LEVELS:
            recipe = recipe._replace(settings=replace(recipe.settings, accept=accept))
        if kind == "groups" and (naming := self.naming):
            level, found = map(naming.named, (naming.level, naming.explored.clusters))
            task = partial(export_groups, recipe, naming.explored.folder, level, found)
        elif kind in ("labelled", "to-label"):
            export = export_labelled if kind == "labelled" else export_to_label
            task = partial(export, recipe, dict(self.ready.book.steps))
        if task is None or format not in ("xlsx", "csv"):
            raise ValueError(f"There is nothing to export as {kind} in {format}.")
        self.exports.pop(kind, None)
        keep = partial(self._exported, kind, self.revision_for(kind))
        self._start(kind, self._crew.helper, partial(task, self.folder / kind, format), keep)

    def revision_for(self, kind: str) -> int:
        """An export of an earlier one is out of date."""
        return self.naming.revision if kind == "groups" and self.naming else self.ready.revision

    @property
    def ready(self) -> Desk:
        if self.desk is None:
            raise ValueError("The table has not been read yet.")
        return self.desk

    def _forget(self) -> None:
        for errand in self.errands.values():
            errand.cancel()
        self.errands, self.edition = {}, next(_editions)
        self.seen: Glance | None = None
        self.desk: Desk | None = None
        self.naming: Naming | None = None
        self.standing: Standing | None = None
        self.exports: dict[str, tuple[int, list[Path]]] = {}  # each with its revision
        self._learned = -1  # the revision of the last lesson

    def _start(self, name: str, worker: Worker, task: Callable[[], Any], then: Any) -> None:
        self._cancel(name)
        self.errands[name] = worker.start(task, then)

    def _cancel(self, name: str) -> None:
        if errand := self.errands.pop(name, None):
            errand.cancel()

    def _glanced(self, seen: Glance) -> None:
        self.seen, keys = seen, set(answered(self.store.steps(seen.label)))
        identity = self.store.note(f"identity for {seen.label}") if keys else seen.own
        recipe = Recipe(self.source, self.choices.settings, seen, identity)
        task = partial(read_pool, recipe, dict(self.choices.roles), keys)
        self.errands["read"] = self._crew.learner.start(task, self._read)

    def _read(self, pool: Pool) -> None:
        desk = Desk(self.store, pool)
        self.store.set_note(f"identity for {desk.target}", pool.recipe.identity)
        self.choices.save()
        self.desk = desk
        self.learn()
        self.explore()

    def _taught(self, revision: int, lesson: Lesson) -> None:
        self.ready.lesson, self._learned = lesson, revision
        del self.errands["learn"]
        self.learn()

    def _weighed(self, standing: Standing | None) -> None:
        self.standing = standing

    def _explored(self, explored: Explored) -> None:
        self.naming = Naming(self.store, explored)

    def _exported(self, kind: str, revision: int, files: list[Path]) -> None:
        self.exports[kind] = revision, files


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return path.stat().st_mtime_ns, path.stat().st_size
    return None
