"""The work of each command: open the input and the folder, call the function, save, and print."""

import json
import shutil
import stat
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from numba.core import event

import protogrove

from .._core.errors import Message, Option
from .._core.estimator import notes_of
from .._core.progress import Bars, watched_by
from .._core.wording import counted
from .._model_file.models import load, save
from .._results.folder import Saved, open_folder
from .._results.formats import MODEL, REPORT
from .._results.table_file import check_fits_sheet
from .._summary.printer import Printer
from .._tables.names import listed
from .._tables.table import Table, stem_of
from .._workflows.cluster import ClusterResult, describe
from .._workflows.dataset import as_table
from .._workflows.label import LabelResult
from .._workflows.models import cluster_numbers, estimator_of, labels_beside, names_in, with_names
from .._workflows.options import Options
from .._workflows.predict import PredictResult, checked_model
from .._workflows.result import Result
from .._workflows.suggest import SuggestResult
from . import next_steps
from .interrupts import checking_for_interrupts
from .options import Settings, as_flag
from .running import notice

R = TypeVar("R", bound=Result)

_MOST_NAMES = 20


def cluster(
    file: Path, settings: Settings, leaves: bool = False, steps: Sequence[str] = (), **asked: Any
) -> None:
    result, saved = _run("cluster", ClusterResult, file, settings, protogrove.cluster, asked)
    result.shows_leaves = leaves
    _print(result, saved, settings, steps or next_steps.after_cluster(result, saved, file, asked))


def suggest(file: Path, settings: Settings, **asked: Any) -> None:
    result, saved = _run("suggest", SuggestResult, file, settings, protogrove.suggest, asked)
    _print(result, saved, settings, next_steps.after_suggest(result, saved, settings))


def label(file: Path, settings: Settings, **asked: Any) -> None:
    result, saved = _run("label", LabelResult, file, settings, protogrove.label, asked)
    _print(result, saved, settings, next_steps.after_label(result, saved, file, settings))


def predict(path: Path, file: Path, settings: Settings) -> None:
    model = checked_model(path)

    def apply(table: Table, **options: Any) -> PredictResult:
        return protogrove.predict(model, table, **options)

    result, saved = _run("predict", PredictResult, file, settings, apply, {}, [path])
    if result.drift.detected:
        columns = listed(change.name for change in result.drift.columns)
        where = f", in {columns}" if columns else ""
        notice(f"Warning: drift. The rows differ from those that the model learned from{where}.")
    _print(result, saved, settings)


def name(path: Path, file: Path, rows: Path | None, settings: Settings) -> None:
    numbers = cluster_numbers(model := load(path))
    # No decimals are read, so none can be in doubt.
    with _input(file, replace(settings, options=replace(settings.options, decimal="."))) as table:
        given = names_in(table, model)
    model, out = with_names(model, given), _folder("name", file, settings)
    rows = rows or labels_beside(path, model)
    if rows:
        files = _name_rows(model, rows, replace(settings, out=out, options=Options()), [file])
    else:
        with open_folder(out, [MODEL], [file], settings.force) as folder:
            save(model, folder.staging / MODEL)
            files = folder.publish([MODEL]).files
    names = dict(zip(map(str, numbers), notes_of(estimator_of(model)).names or []))
    unnamed, written = (
        sorted(set(numbers) - set(given)),
        sorted(map(str, files), key=lambda one: not one.endswith(MODEL)),
    )
    if settings.json:
        print(json.dumps({"names": names, "unnamed": unnamed, "files": written}))
        return
    printer = Printer(sys.stdout)
    printer.line((f"{counted(len(given), 'cluster')} named", "bold"))
    printer.table(list(names.items())[:_MOST_NAMES], "rl")
    if unnamed:
        printer.line(f"  The table has no name for {listed(unnamed)}.")
    printer.line()
    _print_steps(printer, "Wrote", written)


def _name_rows(model: Any, rows: Path, settings: Settings, also_read: list[Path]) -> list[Path]:
    def apply(table: Table, **options: Any) -> ClusterResult:
        return describe(model, table, Options(**options))

    return _run("name", ClusterResult, rows, settings, apply, {}, also_read)[1].files


def demo(settings: Settings) -> None:
    from sklearn.datasets import load_wine

    wine = load_wine(as_frame=True)
    table = wine.data.assign(cultivar=wine.target.map(dict(enumerate("ABC"))))
    out = settings.out or Path("protogrove-demo")
    # The true cultivar is no feature, and the report sets it against the clusters.
    settings = replace(settings, out=out, options=replace(settings.options, show=("cultivar",)))
    steps = [f"open {out / REPORT} in a browser", "protogrove cluster YOUR-TABLE.csv"]
    with tempfile.TemporaryDirectory(prefix="protogrove-") as folder:
        table.to_csv(file := Path(folder, "wine.csv"), index=False)
        cluster(file, settings, steps=steps)


def app(file: Path | None, settings: Settings, target: str | None, port: int, show: bool) -> None:
    from .._app.server import listen, serve
    from .._app.session import Workspace

    if file and (str(file) == "-" or file.is_fifo()):
        raise ValueError("The app reads its table again and again, so it needs a file, not a pipe.")
    if file and not file.exists():
        raise ValueError(f"There is no file {str(file)!r}.")

    def announce(address: str) -> None:
        print(f"protogrove is at {address}", flush=True)
        where = f" in {workspace.session.folder}" if workspace.session else ""
        notice(f"Labels are saved{where} as you give them. Ctrl-C stops the app.")
        if show:  # A browser in the terminal would not return.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    with (
        listen(port) as listener,
        closing(Workspace(file, settings.options, target, settings.out)) as workspace,
    ):
        serve(workspace, listener, announce)


def _run(
    command: str,
    kind: type[R],
    file: Path,
    settings: Settings,
    function: Callable[..., R],
    asked: dict[str, Any],
    also_read: Sequence[Path] = (),
) -> tuple[R, Saved]:
    """The folder is checked and locked first, so that no long work ends in a refusal."""
    out, origin = _folder(command, file, settings), Path("/dev/stdin") if _is_stdin(file) else file
    with ExitStack() as stack:
        table = stack.enter_context(_input(file, settings))
        files = kind.file_names(table, settings.format)
        folder = stack.enter_context(open_folder(out, files, [origin, *also_read], settings.force))
        if settings.format == "xlsx":
            check_fits_sheet(table)
        # The system's folder of temporary files may lie in memory.
        options = replace(settings.options, client=stack.enter_context(_client(settings)))
        stack.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
        tempfile.tempdir = str(folder.staging)
        result = function(table, **asked, **options.keywords())
        saved = result.save(folder, format=settings.format)
        return result, saved


def _folder(command: str, file: Path, settings: Settings) -> Path:
    return settings.out or Path(f"{'stdin' if _is_stdin(file) else stem_of(file)}-{command}")


def _is_stdin(file: Path) -> bool:
    return str(file) == "-"


@contextmanager
def _input(file: Path, settings: Settings) -> Iterator[Table]:
    """The open table. Meanwhile, long work shows its progress."""
    with (
        _rereadable(file) as path,
        event.install_listener("numba:compile", _CompileNotice()),
        watched_by(checking_for_interrupts(Bars())),
    ):
        table = as_table(path, settings.options)
        table.title = "standard input" if _is_stdin(file) else file.absolute().name
        yield table


@contextmanager
def _rereadable(file: Path) -> Iterator[Path]:
    """A table is read more than once, so a pipe is first copied to a file."""
    if not _is_stdin(file) and not (file.exists() and stat.S_ISFIFO(file.stat().st_mode)):
        yield file
        return
    if _is_stdin(file) and sys.stdin.isatty():
        raise ValueError("FILE is -, but nothing is piped to standard input.")
    with tempfile.TemporaryDirectory(prefix="protogrove-") as folder:
        copy = Path(folder, "input")
        with (
            sys.stdin.buffer if _is_stdin(file) else file.open("rb") as pipe,
            copy.open("wb") as to,
        ):
            shutil.copyfileobj(pipe, to)
        yield copy


@contextmanager
def _client(settings: Settings) -> Iterator[Any]:
    if settings.workers and settings.scheduler:
        raise ValueError("Give --workers or --scheduler, not both.")
    if not (settings.workers or settings.scheduler):
        yield None
        return
    from .._rows.workers import client_for

    with client_for(settings.workers, settings.scheduler) as client:
        yield client


class _CompileNotice(event.Listener):
    said = False

    def on_start(self, _: Any) -> None:
        if not self.said:
            self.said = True
            notice("Compiling for this computer's processor. Later runs skip this step.")

    def on_end(self, _: Any) -> None:
        pass


def _print(result: Result, saved: Saved, settings: Settings, steps: Sequence[str] = ()) -> None:
    files = list(map(str, saved.files))
    if settings.json:
        kept = list(map(str, saved.kept.values()))
        print(json.dumps(result.summary | {"files": files, "kept": kept}))
        return
    result.show(printer := Printer(sys.stdout, as_flag))
    printer.line()
    _print_steps(printer, "Wrote", files)
    for path, copy in saved.kept.items():
        _print_steps(
            printer, "Kept", [f"the earlier {path.name}, which may hold your work, as {copy}"]
        )
    if result.writer.may_open_garbled and not settings.format:
        garbled = "a spreadsheet may garble this CSV; add "
        _print_steps(
            printer, "Tip", [Message(garbled, Option("format", "xlsx"), " to get a workbook")]
        )
    _print_steps(printer, "Next", steps)


def _print_steps(printer: Printer, title: str, lines: Sequence[str]) -> None:
    for number, line in enumerate(lines):
        printer.line((("" if number else title).ljust(6), "dim"), line, wrap=False)
