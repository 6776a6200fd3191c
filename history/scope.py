"""Which project a conversation belongs to, and so who sees it."""

import os
from collections.abc import Callable

from agents.readers.base import YEAR_3000
from core.errors import NaseemError
from core.state import held
from history.conversations import Conversation, conversations_in, find_conversation, folders, newest_numbers
from history.incoming.admission import Rules
from memory import choices, privacy
from memory.caller import Caller
from memory.models import Project
from memory.projects import project_for

_projects: dict[str, Project | None] = held({})


def project_of(cwd: str) -> Project | None:
    """The folder's project. It is cached, since a search asks it of every folder in History."""
    try:
        return _projects[cwd]
    except KeyError:
        project = _projects[cwd] = project_for(cwd)
        return project


def forget_projects(_topic: str) -> None:
    _projects.clear()


def project_path(cwd: str) -> str | None:
    return project.path if (project := project_of(cwd)) else None


def current_rules(cwds: set[str]) -> Rules:
    """What may be stored from these folders now.

    Looking each one up also ties a worktree to its project, which cannot be done once the worktree is
    removed.
    """
    excluded = {cwd for cwd in cwds if (project := project_of(cwd)) and not project.keep_history}
    pauses = [(start, min(end, YEAR_3000)) for start, end in privacy.paused_periods()]
    forgotten = choices.saved()
    exclusions = {cwd: periods for cwd in cwds if (periods := _exclusions_of(project_of(cwd)))}
    sessions = privacy.off_record_sessions() | forgotten.sessions
    return Rules(sessions, excluded, pauses, forgotten.messages, exclusions)


def _exclusions_of(project: Project | None) -> list[tuple[float, float]]:
    paths = [project.path, *project.other_paths] if project else []
    periods = (period for path in paths for period in choices.saved().exclusions.get(path, ()))
    return [(start, end or YEAR_3000) for start, end in periods]


def seen_from(
    project: Project | None, *, everywhere: bool = False, cwd: str | None = None
) -> Callable[[str], bool | None]:
    """Whether a folder's conversations are in view: the project's or, outside any, those held in `cwd`.

    None for an excluded project's, which are not even counted.
    """
    here = {cwd, os.path.realpath(cwd)} if cwd and "\0" not in cwd else {cwd}
    # What was said in no folder, as in the built-in chat, is at home in the home folder.
    if os.path.realpath(os.path.expanduser("~")) in here:
        here.add("")

    def standing(folder: str) -> bool | None:
        owner = project_of(folder)
        if owner and not owner.keep_history:
            return None
        return everywhere or (owner == project if owner else folder in here)

    return standing


def folders_in_view(standing: Callable[[str], bool | None]) -> list[str]:
    return [cwd for cwd in folders() if standing(cwd)]


def conversation_named(session: str) -> Conversation:
    conversation = find_conversation(session.removeprefix("session:"))
    if conversation is None:
        raise NaseemError(f"There is no conversation {session!r} in History. See `naseem sessions`.")
    return conversation


def active_conversation(caller: Caller) -> Conversation | None:
    """The conversation that the caller runs in, or else its agent's newest in this project."""
    if caller.session:
        return find_conversation(caller.session)
    if not (caller.is_person or caller.agent):
        return None
    own = folders_in_view(seen_from(caller.project, cwd=caller.cwd))
    return next(iter(conversations_in(newest_numbers(own, caller.agent)[:1])), None)


def chosen_conversation(caller: Caller, session: str = "") -> Conversation:
    if session or caller.session:
        return conversation_named(session or caller.session)
    if conversation := active_conversation(caller):
        return conversation
    missing = (
        "There is no conversation" if caller.is_person else "Naseem knows no conversation of this agent's"
    )
    raise NaseemError(f"{missing} in this project yet. The command line can name one with --session.")
