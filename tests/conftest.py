"""What all tests share."""

import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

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


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    names = ["chromium", "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.fail("The report and the app are tested in Chromium. Put `chromium` on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="module")
def hurried():
    """A classifier that learns briefly, for tests of what surrounds it. The others use defaults."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("protogrove._classify.prototype.training.STEPS", 60)
        patch.setattr("protogrove._classify.prototype.pseudo_labels.N_TREES", 4)
        yield
