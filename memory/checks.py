"""Health checks for the files, the settings and the waiting work."""

from collections.abc import Iterator, Mapping

from django.db import DatabaseError, connection

from core import config, meaning, work
from core.errors import Unavailable
from core.files import staged
from core.health import Finding
from core.home import home
from memory.models import Note
from memory.store import places, reading


def waiting_work(_environment: Mapping[str, str]) -> Iterator[Finding]:
    if problem := config.problem():
        yield Finding("settings", False, problem, "Until it is mended, no model is used or downloaded.")
    stuck = list(Note.objects.filter(outcome=Note.Outcome.WAITING).exclude(reason="").values_list("reason"))
    if stuck:
        detail = f"{len(stuck)} waiting: {stuck[-1][0]}"
        yield Finding("notes", False, detail, "They are kept, and filed once that is put right.")
    else:
        yield Finding("notes", True, "None are stuck.")
    # One cause, such as a damaged file, can stop several jobs.
    for job in {job.failure: job for job in work.jobs}.values():
        if job.failure:
            yield Finding(
                job.name, False, f"The {job.name} job failed: {job.failure}", "It will be tried again."
            )


def storage(_environment: Mapping[str, str]) -> Iterator[Finding]:
    """Only writing shows that writing works, and only reading every page that none is damaged."""
    try:
        with staged(home() / "doctor", bytes(2**20)):
            yield Finding("disk", True, "The data folder can be written.")
    except Unavailable as error:
        cause = str(error).rpartition(": ")[2]
        yield Finding("disk", False, f"{home()} cannot be written: {cause}", "Nothing is filed until it can.")
    try:
        with connection.cursor() as cursor:
            (verdict,) = cursor.execute("PRAGMA quick_check(1)").fetchone()
    except DatabaseError as error:
        verdict = str(error)
    if verdict == "ok":
        yield Finding("database", True, "Sound.")
    else:
        fix = "Run `naseem stop` and move it away. Your Markdown and privacy choices are kept outside it."
        yield Finding("database", False, f"{home() / 'naseem.sqlite3'} is damaged.", fix)


def documents(_environment: Mapping[str, str]) -> Iterator[Finding]:
    reachable = [
        (key, project) for key, project in places.all_documents() if not project or project.available
    ]
    problems = {reading.read(key, project).problem for key, project in reachable} - {""}
    yield from (Finding("files", False, problem, "Other files still work.") for problem in sorted(problems))
    if not problems:
        yield Finding("files", True, "All can be read.")


def embeddings(_environment: Mapping[str, str]) -> Iterator[Finding]:
    absent = "Not downloaded, so filing and search go by words alone."
    yield Finding("embeddings", True, "Ready." if meaning.ready() else absent)
