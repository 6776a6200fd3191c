"""Making a data folder ready: logs, migrations, and recovery from a crash."""

import logging
import sqlite3
from contextlib import closing
from logging.handlers import RotatingFileHandler
from pathlib import Path

from django.apps import apps
from django.db import DatabaseError, connection, connections
from django.db.migrations.recorder import MigrationRecorder

from core.errors import NaseemError
from core.files import write_atomically
from core.llm import setup as model_setup
from core.text.redaction import redact
from history.incoming.sweep import drop_if_ahead_of_record
from memory import choices
from memory.git.upkeep import upgrade_projects
from memory.profiles import create_first_files
from memory.store.changes import roll_back_unfinished
from naseem_web import variables
from naseem_web.client.lifecycle import FORMAT_VERSION
from naseem_web.client.wire import DaemonError
from naseem_web.wiring import wire
from skills.upkeep import open_library


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))


def open_data_folder(folder: Path) -> None:
    database = folder / "naseem.sqlite3"
    try:
        _start_logging(folder / "logs")
        variables.leave_the_starting_shell()
        variables.list_for_clients(folder / "run")
        model_setup.adopt_own_environment()
        wire()
        if not database.exists():
            database.touch(mode=0o600)
        _migrate(folder)
        if not (folder / "format-version").exists():
            write_atomically(folder / "format-version", b"%d\n" % FORMAT_VERSION)
        choices.restore()
        roll_back_unfinished()
        upgrade_projects()
        create_first_files()
        open_library()
        drop_if_ahead_of_record()
    except DatabaseError as error:
        message = (
            f"{database} cannot be used: {error}. If it is damaged, move it away: your Markdown is not in it."
        )
        raise DaemonError(message) from error
    except (NaseemError, OSError) as error:
        raise DaemonError(str(error)) from error
    connections.close_all()


def _start_logging(logs: Path) -> None:
    logs.mkdir(exist_ok=True)
    handler = RotatingFileHandler(logs / "naseem.log", maxBytes=2**20, backupCount=3, encoding="utf-8")
    handler.setFormatter(RedactingFormatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.getLogger().addHandler(handler)


def _migrate(folder: Path) -> None:
    """Migrations are told by their files' names, since loading them takes time at every start."""
    applied = set(MigrationRecorder(connection).applied_migrations())
    known = {
        (app.label, file.stem)
        for app in apps.get_app_configs()
        for file in Path(app.path, "migrations").glob("[0-9]*.py")
    }
    if applied - known:
        raise DaemonError(f"{folder} was written by a newer Naseem. Upgrade Naseem to open it.")
    if applied == known:
        return
    from django.db.migrations.executor import MigrationExecutor

    if applied:
        backup = folder / f"naseem.before-migration-{len(applied) + 1}.sqlite3"
        backup.touch(mode=0o600)
        with closing(sqlite3.connect(backup)) as copy:
            connection.connection.backup(copy)
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
