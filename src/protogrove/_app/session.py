"""One table's session: what has been read, found and learned, and the work that is under way.

Callers hold the workers' lock. So do the workers themselves, when they hand in a result.
"""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from .._results.folder import check_outside, locked
from .._tables.table import file_stamp, stem_of
from .._workflows.options import Options
from . import tasks
from .groups import Explored, Naming
from .labeller import Labeller, answered
from .pool import Pool, Preview, TableSpec, read_pool, read_preview
from .settings import TableSettings
from .store import STORE, Store
from .uploads import Upload, Uploads
from .worker import Job, Worker

_HOME = Path("protogrove-app")
_editions = count(1)


class Workers:
    """Two workers, so that no export or clustering keeps the model from learning."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.learner, self.helper = Worker(self.lock), Worker(self.lock)

    def close(self) -> None:
        self.learner.close()
        self.helper.close()


class Session:
    def __init__(
        self, source: Path, options: Options, target: str | None, folder: Path, workers: Workers
    ) -> None:
        self.source, self.folder, self._workers = source, folder, workers
        check_outside(folder, [source])
        with ExitStack() as stack:
            stack.enter_context(locked(folder))
            self.store = Store(folder / STORE)
            stack.callback(self.store.close)
            self.settings = TableSettings(self.store, options, target)
            self._held = stack.pop_all()
        self.jobs: dict[str, Job] = {}
        self.figures: tasks.Figures | None = None
        self._learned = -1  # the revision that the guesses are of
        self.read()

    def close(self) -> None:
        self._forget()
        self._held.close()

    def read(self) -> None:
        """From the start, by the present settings."""
        self._forget()
        self._stamp = file_stamp(self.source)
        task = partial(
            read_preview, self.source, self.settings.options, self.settings.values["target"]
        )
        self.jobs["read"] = self._workers.learner.start(task, self._previewed)

    @property
    def file_has_changed(self) -> bool:
        return file_stamp(self.source) != self._stamp

    def explore(self) -> None:
        pool = self.ready.pool
        task = partial(tasks.explore, pool.spec, pool.cells.index)
        self._start("explore", self._workers.helper, task, self._explored)

    def learn(self) -> None:
        """Catch up with the labels. The figures wait until the guesses are up to date."""
        labeller, learner = self.ready, self._workers.learner
        if "learn" in self.jobs and self.jobs["learn"].status == "running":
            return
        if self._learned < labeller.revision:
            self._cancel("evaluate")
            learn = partial(tasks.learn, labeller.pool_labels())
            self._start("learn", learner, learn, partial(self._guessed, labeller.revision))
        else:
            self._cancel("evaluate")
            self.figures = self.figures if labeller.state.labels else None
            if labeller.state.labels:
                task = partial(tasks.evaluate, labeller.pool.spec, dict(labeller.state.steps))
                self._start("evaluate", learner, task, self._evaluated)

    def export(self, kind: str, format: str, accept: float | None = None) -> None:
        spec, steps = self.ready.pool.spec, dict(self.ready.state.steps)
        task: Callable[[Path, str], list[Path]] | None = None
        if kind == "groups" and (naming := self.naming):
            level, found = map(naming.named, (naming.level, naming.explored.clusters))
            task = partial(tasks.export_groups, spec, level, found)
        elif kind == "labelled":
            task = partial(tasks.export_labelled, spec, steps, accept)
        elif kind == "to-label":
            task = partial(tasks.export_to_label, spec, steps)
        if task is None or format not in ("xlsx", "csv"):
            raise ValueError(f"There is nothing to export as {kind} in {format}.")
        self.exports.pop(kind, None)
        keep = partial(self._exported, kind, self.revision_for(kind))
        self._start(kind, self._workers.helper, partial(task, self.folder / kind, format), keep)

    def revision_for(self, kind: str) -> int:
        """An export of an earlier one is out of date."""
        return self.naming.revision if kind == "groups" and self.naming else self.ready.revision

    @property
    def ready(self) -> Labeller:
        if self.labeller is None:
            raise ValueError("The table has not been read yet.")
        return self.labeller

    def _forget(self) -> None:
        for job in self.jobs.values():
            job.cancel()
        self.jobs, self.edition = {}, next(_editions)
        self.preview: Preview | None = None
        self.labeller: Labeller | None = None
        self.naming: Naming | None = None
        self.figures, self._learned = None, -1
        self.exports: dict[str, tuple[int, list[Path]]] = {}  # each with its revision

    def _start(self, name: str, worker: Worker, task: Callable[[], Any], then: Any) -> None:
        self._cancel(name)
        self.jobs[name] = worker.start(task, then)

    def _cancel(self, name: str) -> None:
        if job := self.jobs.pop(name, None):
            job.cancel()

    def _previewed(self, preview: Preview) -> None:
        self.preview, keys = preview, set(answered(self.store.steps(preview.label)))
        identity = self.store.note(f"identity for {preview.label}") if keys else preview.own
        spec = TableSpec(self.source, self.settings.options, preview, identity)
        task = partial(read_pool, spec, dict(self.settings.roles), keys)
        self.jobs["read"] = self._workers.learner.start(task, self._read)

    def _read(self, pool: Pool) -> None:
        labeller = Labeller(self.store, pool)
        self.store.set_note(f"identity for {labeller.target}", pool.spec.identity)
        self.settings.save()
        self.labeller = labeller
        self.learn()
        self.explore()

    def _guessed(self, revision: int, guesses: tasks.Guesses) -> None:
        self.ready.guesses, self._learned = guesses, revision
        del self.jobs["learn"]
        self.learn()

    def _evaluated(self, figures: tasks.Figures) -> None:
        self.figures = figures

    def _explored(self, explored: Explored) -> None:
        self.naming = Naming(self.store, explored)

    def _exported(self, kind: str, revision: int, files: list[Path]) -> None:
        self.exports[kind] = revision, files


class Workspace:
    """What one run of the app holds: the open table, the uploaded ones, and the workers."""

    def __init__(
        self, source: Path | None, options: Options, target: str | None, out: Path | None
    ) -> None:
        self._workers, self.uploads = Workers(), Uploads(out or _HOME)
        self.lock = self._workers.lock
        self.session: Session | None = None
        self._options = options, target
        if source:
            self.open(Upload(source, out or Path(f"{stem_of(source)}-app")))
            self._options = (
                Options(random_state=options.random_state),
                None,
            )  # The rest were for that file.
        elif dropped := self.uploads.tables():
            self.open(dropped[0])

    def open(self, table: Upload) -> None:
        """If it cannot be opened, a table in another folder stays open."""
        with self.lock:
            if self.session and self.session.folder == table.folder:
                self._close_session()
            session = Session(table.source, *self._options, table.folder, self._workers)
            self._close_session()
            self.session = session

    def close(self) -> None:
        with self.lock:
            self._close_session()
        self._workers.close()

    def _close_session(self) -> None:
        if self.session:
            self.session.close()
        self.session = None
