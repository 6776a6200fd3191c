"""Where the data folder is."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    chosen = os.environ.get("NASEEM_HOME")
    return Path(chosen or platformdirs.user_data_dir("Naseem")).expanduser().resolve()
