"""What the agent tools do, for MCP and the built-in chat alike."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from assistant import following, opening, searching
from assistant.briefing.compose import compose
from assistant.briefing.sections import Audience
from assistant.noting import forget, note
from assistant.tool_specs import TOOLS
from core.errors import NaseemError
from core.text.excerpts import excerpt
from core.text.redaction import redact
from history import commits, staging
from history.conversations import fetch_messages
from history.incoming import sweep
from history.incoming.sources import agent_folders
from history.scope import chosen_conversation
from history.search.filters import ROLE_CHOICES, Filters
from memory import facts, privacy
from memory.caller import Caller
from memory.judgement.nearest import nearest
from memory.projects import project_named
from memory.store.journal import Source
from skills import library
from skills.learning import drafts

_JSON_TYPES = {"string": str, "integer": int, "boolean": bool, "array": list}
# What a client adds to every tool for its own use, and passes on all the same.
_CLIENTS_OWN = ("wait_for_previous",)


def call_tool(name: str, arguments: dict[str, Any], caller: Caller) -> str:
    spec = next((spec for spec in TOOLS if spec.name == name), None)
    if spec is None:
        raise NaseemError(f"There is no tool {name!r}.")
    given = checked_arguments(name, spec.schema, arguments)
    if project := given.pop("project", ""):
        caller = replace(caller, cwd=folder_of(project, caller))
    return redact(_HANDLERS[name](caller, **given))


def checked_arguments(name: str, schema: dict[str, Any], arguments: dict[str, Any]) -> dict[str, Any]:
    properties = schema["properties"]
    given = {key: value for key, value in arguments.items() if value is not None and key not in _CLIENTS_OWN}
    for key in {*schema["required"], *given}:
        if key not in properties:
            raise NaseemError(f"{name} takes {', '.join(properties)}, not {key}.")
        if not isinstance(given.get(key), _JSON_TYPES[properties[key]["type"]]):
            raise NaseemError(f"{name} needs {key}, of type {properties[key]['type']}.")
    return given


def folder_of(project: str, caller: Caller) -> str:
    if named := project_named(project):
        return named.path
    folder = Path(caller.cwd, project)
    if not folder.is_dir():
        raise NaseemError(f"{project} is neither a folder nor the name of one known project.")
    return str(folder)


def _context(caller: Caller) -> str:
    # An unknown MCP client may or may not load instruction files, so nothing is left out for it.
    audience = Audience(caller.project, caller.cwd, caller.agent or "mcp", caller.environment, caller.persona)
    briefing = compose(audience)
    briefing.keep_receipt("Asked for", audience, caller.session)
    return briefing.text


def _note(caller: Caller, text: str, scope: str = "", replaces: str = "") -> str:
    known = facts.visible_entries(caller.project)
    if replaces:
        replaces = opening.entry_named(replaces, caller).id
    note([text], caller, scope, replaces)
    close = [] if replaces else [known[at] for at in nearest(text, [entry.text for entry in known], top=3)]
    lines = [f"- [{entry.id}] {excerpt(entry.text, 200)}" for entry in close]
    hint = ["Nearest entries; if this corrects one, call note again with its id as `replaces`:"] * bool(lines)
    return "\n".join(["Noted. It is filed after your reply.", *hint, *lines])


def _search(caller: Caller, query: str, everywhere: bool = False, tools: bool = False) -> str:
    narrowed = Filters(roles=ROLE_CHOICES["all" if tools else "conversation"])
    found = searching.search(query, caller, everywhere=everywhere, narrowed=narrowed).for_agent()
    skills = library.search(query, library.offered_in(caller.project), in_text=False)[:3]
    return "\n".join([found, *(f"- [skill:{each.name}] {excerpt(each.description)}" for each in skills)])


def _read(caller: Caller, id: str) -> str:
    return opening.read_for_agent(id, caller)


def _commit(caller: Caller, message: str, last: int = 20) -> str:
    privacy.require_on_record(caller)
    sweep.sweep(agent_folders(caller.environment))
    conversation = chosen_conversation(caller, following.running_reply(caller) if caller.agent else "")
    made = commits.create_commit(
        conversation, fetch_messages(staging.last_messages(conversation, last)), message
    )
    return f"Committed {len(made.messages)} messages as {made.hash[:8]}."


def _forget(caller: Caller, id: str = "") -> str:
    return forget(id, caller)


def _learn_skill(
    caller: Caller, name: str, description: str, steps: str, triggers: str = "", not_for: str = ""
) -> str:
    session = following.running_reply(caller) or caller.session
    privacy.require_on_record(caller)
    return drafts.learn_skill(
        name, description, steps, triggers, not_for, Source(session=session), caller.project
    )


_HANDLERS: dict[str, Callable[..., str]] = {
    "context": _context,
    "note": _note,
    "search": _search,
    "read": _read,
    "forget": _forget,
    "commit": _commit,
    "learn_skill": _learn_skill,
}
