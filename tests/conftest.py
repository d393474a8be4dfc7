import gc
import os

import pytest

# Compiling a description makes millions of objects, which the collector would walk over and over.
gc.set_threshold(100_000)


@pytest.fixture(autouse=True, scope="session")
def _private_cache(tmp_path_factory):
    """Descriptions that the tests compile stay out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("TRITON_CACHE_DIR", str(tmp_path_factory.mktemp("triton")))
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every outside tool, so there a skip means that something went untested."""
    report = yield
    if report.skipped and os.environ.get("ISADEF_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"{report.longrepr[2]}, and CI allows no skip"
    return report
