"""Brings in an export that was downloaded from a chat service."""

import os
from collections.abc import Callable
from pathlib import Path

from agents.readers.exports import FILES
from agents.services import service_of
from core.errors import NaseemError
from history.incoming import sweep
from history.incoming.intake import Counts
from history.incoming.scanning import Place
from history.incoming.transcript import UNREADABLE, cause_of


def import_export(path: Path, show: Callable[[str], None] = lambda progress: None, name: str = "") -> Counts:
    """A zip, a file out of it, or the folder that a browser unpacked it to. `name` is what errors call it."""
    name = name or str(path)
    files = [os.path.realpath(each) for each in (sorted(path.glob(FILES)) if path.is_dir() else [path])]
    if not files or not all(map(os.path.isfile, files)):
        raise NaseemError(
            f"{name} holds no conversations.json." if path.is_dir() else f"There is no file {name}."
        )
    try:
        places = [Place(file, service_of(Path(file)).name) for file in files]
    except UNREADABLE as error:
        raise NaseemError(f"{name} cannot be imported: {cause_of(error)}.") from error
    counts = sweep.sweep(places, show)
    # Nobody will read it again unasked, so it is no lasting trouble for `doctor`.
    if causes := [cause for file in files if (cause := sweep.imports.unreadable.pop(file, None))]:
        raise NaseemError(f"{name} was read only in part: {causes[0]}. {counts}")
    return counts
