"""One table's session: what has been read, found and learned, and the work that is under way.

Callers hold the workers' lock. So do the workers themselves, when they hand in a result.
"""

import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from .._results.folder import check_outside, locked
from .._tables.table import file_stamp
from .._workflows.options import Options
from . import tasks
from .folders import SOURCE, TableFolder, Uploads, folder_for
from .groups import SEGMENTS, Explored, Naming
from .labeller import Labeller
from .listing import Listing
from .pool import Pool, read_pool, read_preview
from .settings import CHOICES, TableSettings
from .sheet import Preview, TableSpec
from .store import STORE, Step, Store
from .worker import Job, Worker

_HOME = Path("protogrove-app")
_OTHER = "other"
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
    preview: Preview | None
    labeller: Labeller | None
    naming: Naming | None
    figures: tasks.Figures | None
    # The revisions of the labels that the guesses and the figures are of.
    learned: int
    evaluated: int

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
        self.tab = ""  # whose request is being served
        self.steps_of_tab: dict[str, list[int]] = defaultdict(list)  # taken, undone or redone
        self.reports = 0  # how many have been made, by which the page knows to load another
        self.read()

    def close(self) -> None:
        self._forget()
        self._held.close()

    def read(self) -> None:
        """From the start, by the present settings."""
        self._forget()
        self._stamp, settings = file_stamp(self.source), self.settings
        task = partial(read_preview, self.source, settings.options, settings.values["target"])
        self.jobs["read"] = self._workers.learner.start(task, self._previewed)

    @property
    def file_has_changed(self) -> bool:
        return file_stamp(self.source) != self._stamp

    @property
    def segments(self) -> dict[str, Any]:
        """The options of `cluster` that were chosen on the page."""
        return self.store.note(SEGMENTS, {})

    def explore(self) -> None:
        """Find the groups anew."""
        self.naming = None
        self.exports.pop("groups", None)
        self._cancel("groups")
        self.show_groups()

    def show_groups(self) -> None:
        """Make a report that has the chosen groups, unless the present one has."""
        self._cancel("explore")
        if not (self.naming and self.naming.is_shown):
            pool, level = self.ready.pool, self.naming.level if self.naming else None
            task = partial(tasks.explore, pool.spec, self.segments, pool.cells.index, level)
            self._start("explore", self._workers.helper, task, self._explored)

    def learn(self) -> None:
        """Catch up with the labels. The figures wait until the guesses are up to date."""
        labeller, learner = self.ready, self._workers.learner
        if "learn" in self.jobs and self.jobs["learn"].status == "running":
            return
        self._cancel("evaluate")
        if self.learned < labeller.revision:
            is_searching = labeller.sought and labeller.state.labels
            sheet = labeller.pool.sheet(labeller.state) if is_searching else None
            learn = partial(tasks.learn, labeller.pool_labels(), sheet)
            self._start("learn", learner, learn, partial(self._guessed, labeller.revision))
        elif labeller.state.labels or labeller.state.given.drafts:
            pool = labeller.pool
            task = partial(tasks.evaluate, pool.sheet(labeller.state), pool.cells.index)
            self._start("evaluate", learner, task, partial(self._evaluated, labeller.revision))
        else:
            self.figures = None

    def history(self) -> tuple[list[int], list[int]]:
        """The ids of the steps that can be undone, and of those that can be redone."""
        target = self.labeller.target if self.labeller else None
        return self.store.undoable(target), self.store.redoable(target)

    def undo(self, redo: bool = False) -> Step | str:
        """Returns the step, or the name of the note that it changed. The tab's own go first."""
        if not (ids := self.history()[redo]):
            raise ValueError(f"There is nothing to {'redo' if redo else 'undo'}.")
        own, possible = self.steps_of_tab[self.tab], set(ids)
        own.append(id := next((id for id in reversed(own) if id in possible), ids[0]))
        if not (note := self.store.set_undone(id, not redo)):
            before = self.ready.state.steps.get(id)
            self.ready.reload()
            self.learn()
            return before or self.ready.state.steps[id]
        if note == CHOICES:
            self.settings.load()
            self.read()
        elif note == SEGMENTS and self.labeller:
            self.explore()
        elif self.naming and note == self.naming.note:
            self.naming.load()
            self.show_groups()
        return note

    def listing(self) -> Listing:
        return Listing(self.ready, self.naming, self.figures)

    def export(self, kind: str, format: str, accept: float | None = None) -> None:
        pool, state = self.ready.pool, self.ready.state
        task: Callable[[Path, str], tasks.Export] | None = None
        if kind == "groups" and self.naming:
            task = partial(tasks.export_groups, pool.spec, self.segments, self.naming.named())
        elif kind == "labelled":
            task = partial(tasks.export_labelled, pool.sheet(state), accept)
        elif kind == "to-label":
            task = partial(tasks.export_to_label, pool.sheet(state))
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
        self.preview = self.labeller = self.naming = self.figures = None
        self.learned = self.evaluated = -1
        self.exports: dict[str, tuple[int, tasks.Export]] = {}  # each with its revision

    def _start(self, name: str, worker: Worker, task: Callable[[], Any], then: Any) -> None:
        self._cancel(name)
        self.jobs[name] = worker.start(task, then)

    def _cancel(self, name: str) -> None:
        if job := self.jobs.pop(name, None):
            job.cancel()

    def _previewed(self, preview: Preview) -> None:
        self.preview, spec = preview, TableSpec(self.source, self.settings.options, preview)
        known, steps = self.store.known_rows(preview.label), self.store.steps(preview.label)
        task = partial(read_pool, spec, dict(self.settings.roles), known, steps)
        self.jobs["read"] = self._workers.learner.start(task, self._read)

    def _read(self, pool: Pool) -> None:
        labeller = Labeller(self.store, pool)
        self.store.set_known_rows(labeller.target, pool.known)
        self.store.set_note(SOURCE, [str(self.source.resolve()), labeller.target])
        self.settings.save()
        if sought := labeller.sought:  # A search needs a key for a find, and one for the rest.
            needs_other = not (labeller.state.multilabel or labeller.state.counts.keys() - {sought})
            if new := [sought] * (sought not in labeller.state.counts) + [_OTHER] * needs_other:
                labeller.add_classes(new)
        self.labeller = labeller
        self.learn()
        self.explore()

    def _guessed(self, revision: int, guesses: tasks.Guesses) -> None:
        self.ready.guesses, self.learned = guesses, revision
        del self.jobs["learn"]
        self.learn()

    def _evaluated(self, revision: int, figures: tasks.Figures) -> None:
        self.figures, self.evaluated, labeller = figures, revision, self.ready
        if (pool := labeller.pool.without(figures.left_out)) is not labeller.pool:
            labeller.pool, labeller.guesses, self.learned = pool, tasks.Guesses([], []), -1
            self.learn()

    def _explored(self, explored: Explored) -> None:
        if self.naming and self.naming.explored.digest == explored.digest:
            self.naming.show(explored)
        else:
            self.naming = Naming(self.store, explored, self.ready.pool.keys)
        self.reports += 1
        del self.jobs["explore"]
        self.show_groups()

    def _exported(self, kind: str, revision: int, export: tasks.Export) -> None:
        self.exports[kind] = revision, export


class Workspace:
    """What one run of the app holds: the open table, the others that it knows, and the workers."""

    def __init__(
        self, source: Path | None, options: Options, target: str | None, out: Path | None
    ) -> None:
        self._workers, self.uploads = Workers(), Uploads(out or _HOME)
        self.lock = self._workers.lock
        self.session: Session | None = None
        self._options = options, target
        self._given = TableFolder(source, out or folder_for(source, Path())) if source else None
        if tables := self.tables():
            self.open(tables[0])

    def tables(self) -> list[TableFolder]:
        """The one that the command named, and then the dropped ones."""
        return [*filter(None, [self._given]), *self.uploads.tables()]

    def reopen(self, folder: str) -> None:
        table = next((one for one in self.tables() if str(one.folder) == folder), None)
        if table is None:
            raise ValueError("That table is no longer there. Drop it on the page again.")
        if table != self._given:
            table.source.touch()  # It is now the last used.
        self.open(table)

    def open(self, table: TableFolder) -> None:
        """If it cannot be opened, a table in another folder stays open."""
        options, target = self._options
        if self._given not in (None, table):  # The command's options were for its own file.
            options, target = Options(random_state=options.random_state), None
        with self.lock:
            if self.session and self.session.folder == table.folder:
                self._close_session()
            session = Session(table.source, options, target, table.folder, self._workers)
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
