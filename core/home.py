"""Where the data folder is. The settings module puts the platform's default in the environment."""

import os
from pathlib import Path


def home() -> Path:
    return Path(os.environ["NASEEM_HOME"])
