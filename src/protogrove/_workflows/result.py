"""What every workflow has to tell."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import reading
from .features import Features
from .job import Job


@dataclass(frozen=True, eq=False)
class Result:
    job: Job
    features: Features

    @property
    def files(self) -> list[Path]:
        return [self.job.out / name for name in self.job.files]

    def notes(self) -> list[tuple[str, str]]:
        """What was read and what was left out, each remark under a heading."""
        return reading.notes(self.features)

    def findings(self) -> dict[str, Any]:
        """The workflow's own part of `facts`."""
        raise NotImplementedError

    def facts(self) -> dict[str, Any]:
        """All of it, as JSON can hold it."""
        files = list(map(str, self.files))
        return {**reading.facts(self.features), **self.findings(), "files": files}
