"""Where compiled kernels and Unicode tables are kept between runs."""

import os
from pathlib import Path


def cache_folder(name: str) -> Path | None:
    """A folder inside the user's cache, or None where that cannot be written."""
    from platformdirs import user_cache_dir

    folder = Path(os.environ.get("WORKINGS_CACHE") or user_cache_dir("workings")) / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
