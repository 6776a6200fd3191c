"""Connects and disconnects agents by carrying out plans."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

import msgspec

from agents import connections
from agents.adapter import Agent, Allowance
from agents.catalog import as_connected
from assistant.connect.plans import Edit, Plan, plan_connect, plan_disconnect, plan_skill, sharing_skills
from core import events, files, locks
from core.errors import NaseemError

_lock = locks.Lock("connecting")
_ATTEMPTS = 3


def connect(agent: Agent, *, skill: bool = True, allow: Allowance = "none", declined: bool = False) -> Plan:
    """Returns the plan as carried out: its edits were made, and its problems name what was not."""

    def plan() -> Plan:
        made = plan_connect(agent, skill=skill, allow=allow)
        made.connection.declined_allowing |= declined
        return made

    with _lock:
        return _carry_out(plan)


def install_skill(agent: Agent) -> Plan:
    with _lock:
        return _carry_out(lambda: plan_skill(agent))


def disconnect(agent: Agent) -> Plan:
    with _lock:
        plan = _carry_out(lambda: plan_disconnect(agent))
        if (elsewhere := as_connected(agent)).servers_file != agent.servers_file:
            first, plan = plan, _carry_out(lambda: plan_disconnect(elsewhere))
            plan.edits += first.edits
            plan.left_alone |= first.left_alone
        # Skills take their links out of the agent's folder on this event, so the folder may now be empty.
        for created in sorted(plan.connection.created, reverse=True):
            with contextlib.suppress(OSError):  # A file, or a folder that is in use.
                Path(created).rmdir()
        if not plan.problems:
            # What Naseem made for this agent and another still uses goes when the last one does.
            still_there = list(filter(os.path.exists, plan.connection.created))
            for name, other in sharing_skills(agent).items():
                in_use = (each for each in still_there if Path(each) in _around_skill(other, plan.connection))
                other.created = sorted({*other.created, *in_use})
                _record(name, other)
            _record(agent.name, None)
        return plan


def _around_skill(*sharing: connections.Connection) -> set[Path]:
    own = [Path(each.skills_folder, "naseem") for each in sharing if each.skills_folder]
    return {path for folder in own for path in (folder, *folder.parents)}


def _carry_out(make_plan: Callable[[], Plan]) -> Plan:
    # A running agent rewrites its own settings, so start again if a file moved on under the plan.
    done: list[Edit] = []
    for _ in range(_ATTEMPTS):
        plan = make_plan()
        for edit in plan.edits:
            missing = [str(path) for path in (edit.path, *edit.path.parents) if not path.exists()]
            plan.connection.created = sorted({*plan.connection.created, *missing})
        # The record goes first: after a crash, disconnecting still knows what to take back.
        _record(plan.agent.name, plan.connection)
        overtaken: list[Edit] = []
        for edit in plan.edits:
            try:
                (done if _write(edit) else overtaken).append(edit)
            except NaseemError as error:
                plan.left_alone[edit.path] = str(error)
        if not overtaken:
            break
    for edit in overtaken:
        plan.left_alone[edit.path] = f"{edit.path} keeps changing. Close the agent and try again."
    plan.edits = done
    return plan


def _write(edit: Edit) -> bool:
    with files.staged(edit.path, (edit.after or "").encode()) as ready:
        if files.read_bytes(edit.path) != (None if edit.before is None else edit.before.encode()):
            return False
        if edit.after is None:
            edit.path.resolve().unlink()
        else:
            files.put_in_place(ready, edit.path)
    return True


def _record(agent: str, connection: connections.Connection | None) -> None:
    record = {**connections.connections(), agent: connection}
    kept = {name: connection for name, connection in record.items() if connection}
    files.write_atomically(connections.record_path(), msgspec.json.format(msgspec.json.encode(kept)))
    events.publish("agents")
