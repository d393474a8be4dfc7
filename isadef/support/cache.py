"""Where isadef keeps what it can make again."""

from __future__ import annotations

import os
from functools import cache
from pathlib import Path


def cache_folder() -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "isadef"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return _scratch_folder()
    return folder if os.access(folder, os.W_OK) else _scratch_folder()


@cache
def _scratch_folder() -> Path:
    """For one process, where there is no cache to write to."""
    import atexit
    import shutil
    import tempfile

    folder = tempfile.mkdtemp(prefix="isadef-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
