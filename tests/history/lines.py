"""Builds transcript lines in the agents' own formats."""

import json
import uuid as uuids


def write(path, *entries, mode="a"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open(mode, encoding="utf-8") as file:
        file.writelines(f"{entry if isinstance(entry, str) else json.dumps(entry)}\n" for entry in entries)
    return path


def claude(role, content, session="s1", **fields):
    return {
        "type": role,
        "uuid": str(uuids.uuid4()),
        "sessionId": session,
        "cwd": "/projects/shop",
        "timestamp": "2026-03-10T09:00:00Z",
        "message": {"role": role, "content": content},
        **fields,
    }


def user(content, session="s1", **fields):
    return claude("user", content, session, **fields)


def assistant(content, session="s1", **fields):
    return claude("assistant", content, session, **fields)


def call(id, name, session="s1", **arguments):
    return assistant([{"type": "tool_use", "id": id, "name": name, "input": arguments}], session)


def result(id, text, session="s1", error=False, **fields):
    return user(
        [{"type": "tool_result", "tool_use_id": id, "content": text, "is_error": error}], session, **fields
    )


def codex(kind, /, **payload):
    return {"timestamp": "2026-03-10T09:00:00Z", "type": kind, "payload": payload}


def header(id, cwd="/projects/shop", **payload):
    return codex("session_meta", id=id, cwd=cwd, **payload)


def item(type, **payload):
    return codex("response_item", type=type, **payload)


def event(type, **payload):
    return codex("event_msg", type=type, **payload)


def said(role, *parts):
    return item("message", role=role, content=[{"type": "input_text", "text": part} for part in parts])
