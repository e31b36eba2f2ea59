"""What all tests share."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# The first example of a run may wait for a kernel to compile, so nothing is timed.
settings.register_profile(
    "quick",
    max_examples=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"the public data sets are not in {folder}; see docs/data.md")
    return folder
