"""What a user can ask of a clustering. This module loads no numerical library."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Request:
    method: str = "tree"
    clusters: int | None = None

    def __post_init__(self) -> None:
        if self.clusters and self.method in ("scent", "cent"):
            raise ValueError(
                f"--method {self.method} chooses its own size, so it takes no --clusters."
            )
