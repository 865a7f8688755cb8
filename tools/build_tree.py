"""Where the tools and tests find what was built."""

import os
from pathlib import Path


def build_folder() -> Path:
    return Path(os.environ.get("CLEANMIC_BUILD", Path(__file__).parents[1] / "build")).resolve()
