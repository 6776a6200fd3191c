"""Places a call to the MCP server, which may have been started in any folder and before any conversation."""

from dataclasses import replace
from typing import Any

from agents.senders import agent_of_client
from assistant.models import Conversation
from memory.caller import Caller


def locate_caller(caller: Caller, client: str, meta: dict[str, Any]) -> Caller:
    """The caller with its agent, session and folder filled in.

    `client` is the name that the MCP client gives itself, and `meta` is what it sent beside the arguments.
    """
    if not (kind := agent_of_client(client)):
        return caller
    session, folder = kind.place_of_call(meta, caller.environment)
    known = {"NASEEM_AGENT": kind.name} | ({"NASEEM_SESSION": session} if session else {})
    environment = {**caller.environment, **known}
    if not (folder or caller.project):
        own = Conversation.objects.filter(agent=kind.name)
        at_work = own.filter(session=session) if session else own.filter(replying=True)
        folders = set(at_work.values_list("cwd", flat=True))
        folder = folders.pop() if len(folders) == 1 else ""
    return replace(caller, cwd=folder or caller.cwd, environment=environment)
