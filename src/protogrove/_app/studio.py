"""What one run of the app holds: the open table, the dropped ones, and the workers."""

from pathlib import Path

from .._workflows.session.session import Crew, Session
from .._workflows.settings import Settings, Source
from .shelf import Shelf, Shelved

_HOME = Path("protogrove-app")


class Studio:
    def __init__(self, source: Source | None, settings: Settings, target: str | None) -> None:
        self._crew, self.shelf = Crew(), Shelf(settings.out or _HOME)
        self.lock = self._crew.lock
        self.session: Session | None = None
        self._options = settings, target
        if source:
            self.open(Shelved(source, settings.out or Path(f"{source.stem}-app")))
            self._options = Settings(seed=settings.seed), None  # The others were for that file.
        elif dropped := self.shelf.tables():
            self.open(dropped[0])

    def open(self, table: Shelved) -> None:
        """If it cannot be opened, a table in another folder stays open."""
        with self.lock:
            if self.session and self.session.folder == table.folder:
                self._close_session()
            session = Session(table.source, *self._options, table.folder, self._crew)
            self._close_session()
            self.session = session

    def close(self) -> None:
        with self.lock:
            self._close_session()
        self._crew.close()

    def _close_session(self) -> None:
        if self.session:
            self.session.close()
        self.session = None
