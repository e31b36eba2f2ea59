"""What a user can ask of a clustering. This module loads no numerical library."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Request:
    method: str = "tree"
    clusters: int | tuple[int, int] | None = None  # a number, or the fewest and the most
    min_size: float | None = None  # rows, or a share of them
    noise: bool = False

    def __post_init__(self) -> None:
        if self.clusters and self.method in ("scent", "cent"):
            raise ValueError(
                f"--method {self.method} chooses its own size, so it takes no --clusters."
            )
        asked = {
            "A range of --clusters": isinstance(self.clusters, tuple),
            "--min-size": self.min_size is not None,
            "--noise": self.noise,
        }
        if self.method != "tree" and any(asked.values()):
            raise ValueError(f"{max(asked, key=asked.__getitem__)} goes only with --method tree.")
