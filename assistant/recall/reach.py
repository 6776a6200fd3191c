"""Which conversations a recall may quote."""

from core import events
from history import scope
from history.conversations import find_conversation, newest_numbers
from memory import privacy
from memory.models import Project


def conversations_of(project: Project | None, cwd: str = "") -> list[int]:
    """Newest first: a project's own, or those held in one folder that is no project."""
    return _conversations_of(project, "" if project else cwd)


@events.cached_until("history", "projects", "privacy")
def _conversations_of(project: Project | None, cwd: str) -> list[int]:
    numbers = newest_numbers(scope.folders_in_view(scope.seen_from(project, cwd=cwd)))
    off_record = {found.number for found in map(find_conversation, privacy.off_record_sessions()) if found}
    return [number for number in numbers if number not in off_record]
