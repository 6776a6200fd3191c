"""What a purge does to the daemon's own files: logs, spooled events and copies of the database."""

from pathlib import Path

from core.home import home
from memory import choices
from memory.store import purge
from memory.store.purge import Purge

_COPIES = "naseem.before-migration-*"


def join() -> None:
    purge.join("logs", "run", _COPIES, erase=_erase)
    # Each table of the database has joined by itself.
    purge.holds_no_words(
        "naseem.sqlite3",
        "naseem.sqlite3-???",
        "django_migrations",
        "format-version",
        "config.toml",
        choices.NAME,
    )


def _erase(gone: Purge) -> None:
    # A copy is for going back after a migration, and that has plainly worked.
    for copy in home().glob(_COPIES):
        copy.unlink()
        gone.remarks.append("The copy of the database from before the last upgrade is deleted.")
    _name_strays(gone)
    for event in (home() / "run" / "spool").glob("**/[0-9]*"):
        if _holds(gone, _text_of(event)):
            event.unlink(missing_ok=True)
    for log in (home() / "logs").glob("*"):
        lines = _text_of(log).splitlines(keepends=True)
        if (kept := [line for line in lines if not _holds(gone, line)]) != lines:
            # In place, since the daemon holds it open.
            log.write_text("".join(kept))


def _name_strays(gone: Purge) -> None:
    """The person's own files, such as a database that they moved aside, are not ours to change."""
    ours = [name for store in purge.stores for name in store.holds]
    for path in filter(Path.is_file, home().iterdir()):
        if not any(path.match(name) for name in ours) and _holds(gone, _text_of(path)):
            gone.remarks.append(f"{path} is not Naseem's, and still holds it.")


def _text_of(path: Path) -> str:
    try:
        return path.read_text(errors="replace")
    except FileNotFoundError:
        return ""


def _holds(gone: Purge, text: str) -> bool:
    return any(session in text for session in gone.sessions) or gone.words.are_in(text)
