"""One conversation as each agent would write it, with the text that the agent adds of itself.

`FORMATS[name](home, chat)` writes it whole, as often as it is called, and returns the file.
"""

import json
import re
import sqlite3
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

INJECTED = "<naseem-memory>INJECTED</naseem-memory>"
OUTPUT = "No rule to make target"


class Said(NamedTuple):
    prompt: str
    reply: str
    at: float
    # One that fails.
    command: str = ""


@dataclass
class Chat:
    cwd: Path
    turns: list = field(default_factory=list)
    id: str = "1767225600000"
    title: str = ""
    # Adds a record of a kind that no reader knows, "hologram".
    novel: bool = False


def iso(at):
    return datetime.fromtimestamp(at, UTC).isoformat()


def ms(at):
    return int(at * 1000)


def text(words):
    return {"type": "text", "text": words}


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
    return path


def save_lines(path, records):
    return save(path, "".join(json.dumps(record) + "\n" for record in records))


@contextmanager
def database(path, schema):
    path.parent.mkdir(parents=True, exist_ok=True)
    is_new = not path.exists()
    with closing(sqlite3.connect(path)) as db, db:
        if is_new:
            db.executescript(f"PRAGMA journal_mode = WAL; {schema}")
        yield db


def editor(home, name):
    return home / ("Library/Application Support" if sys.platform == "darwin" else ".config") / name / "User"


def shell_answer(call):
    output = f"Output: {OUTPUT}\nExit Code: 2\nProcess Group PGID: 7\n\n<hook_context>INJECTED</hook_context>"
    return {"functionResponse": {"id": call, "name": "run_shell_command", "response": {"output": output}}}


def gemini_messages(chat):
    yield {"id": "c", "type": "user", "content": [{"text": "<session_context>INJECTED</session_context>"}]}
    for n, said in enumerate(chat.turns):
        when = {"timestamp": iso(said.at)}
        parts = [{"text": said.prompt}, {"text": "<hook_context>INJECTED</hook_context>"}]
        yield {"id": f"u{n}", "type": "user", "content": parts, **when}
        answer = {"id": f"a{n}", "type": "gemini", "content": said.reply, "model": "m", **when}
        yield answer
        if said.command:
            call = {"id": f"c{n}", "name": "run_shell_command", "args": {"command": said.command}}
            yield answer | {"toolCalls": [call | {"status": "scheduled"}]}
            yield answer | {"toolCalls": [call | {"status": "success", "result": [shell_answer(f"c{n}")]}]}
            yield {"id": f"r{n}", "type": "user", "content": [shell_answer(f"c{n}")], **when}
    yield from [{"type": "hologram"}] * chat.novel


def gemini(home, chat):
    project = save(home / ".gemini/tmp/shop/.project_root", str(chat.cwd)).parent
    records = [{"sessionId": chat.id}, *gemini_messages(chat), {"$set": {"summary": chat.title}}]
    return save_lines(project / f"chats/session-{chat.id}.jsonl", records)


def older_gemini(home, chat):
    save(home / ".gemini/projects.json", {"projects": {str(chat.cwd): "shop"}})
    whole = {"sessionId": chat.id, "summary": chat.title, "messages": list(gemini_messages(chat))}
    return save(home / f".gemini/tmp/shop/chats/session-{chat.id}.json", whole)


def qwen(home, chat):
    records = []
    for said in chat.turns:
        call = {"id": f"c{said.at}", "name": "run_shell_command", "args": {"command": said.command}}
        context = "<qwen:user-prompt-submit-context>INJECTED</qwen:user-prompt-submit-context>"
        for kind, parts, more in [
            ("user", [{"text": said.prompt}, {"text": context}], {}),
            ("user", [{"text": "INJECTED"}], {"subtype": "notification"}),
            *[("assistant", [{"functionCall": call}], {}), ("tool_result", [shell_answer(call["id"])], {})]
            * bool(said.command),
            ("assistant", [{"text": said.reply}], {}),
        ]:
            about = {"uuid": f"u{len(records)}", "sessionId": chat.id, "cwd": str(chat.cwd)}
            records.append(
                {"type": kind, "timestamp": iso(said.at), "message": {"parts": parts}} | about | more
            )
    records += [{"type": "hologram"}] * chat.novel
    return save_lines(home / f".qwen/projects/shop/chats/{chat.id}.jsonl", records)


def copilot(home, chat):
    records = [{"type": "session.start", "data": {"sessionId": chat.id, "context": {"cwd": str(chat.cwd)}}}]
    for n, said in enumerate(chat.turns):
        call = {"toolCallId": f"c{n}", "toolName": "bash", "arguments": {"command": said.command}}
        ended = {"success": True, "result": {"content": f"{OUTPUT}\n<shellId: 0 completed with exit code 2>"}}
        for kind, data in [
            ("user.message", {"content": said.prompt, "transformedContent": f"INJECTED {said.prompt}"}),
            ("user.message", {"content": "INJECTED", "source": "skill-deploy"}),
            *[("tool.execution_start", call), ("tool.execution_complete", call | ended)] * bool(said.command),
            ("assistant.message", {"content": said.reply}),
        ]:
            records.append({"type": kind, "data": data, "id": f"e{len(records)}", "timestamp": iso(said.at)})
    records += [{"type": "hologram"}] * chat.novel
    return save_lines(home / f".copilot/session-state/{chat.id}/events.jsonl", records)


def pi(home, chat):
    records = [{"type": "session", "id": chat.id, "cwd": str(chat.cwd)}]
    for n, said in enumerate(chat.turns):
        call = {"type": "toolCall", "id": f"c{n}", "name": "bash", "arguments": {"command": said.command}}
        ended = {"toolCallId": f"c{n}", "content": [text(OUTPUT), text(INJECTED)], "isError": True}
        for message in [
            {"role": "user", "content": [text(said.prompt)]},
            {"role": "custom", "content": "INJECTED"},
            *[{"role": "assistant", "content": [call]}, {"role": "toolResult", **ended}] * bool(said.command),
            {"role": "assistant", "content": [text(said.reply)]},
        ]:
            records.append(
                {"type": "message", "id": f"e{len(records)}", "timestamp": iso(said.at), "message": message}
            )
    records += [{"type": "session_info", "name": chat.title}, *[{"type": "hologram"}] * chat.novel]
    return save_lines(home / f".pi/agent/sessions/--shop--/2026_{chat.id}.jsonl", records)


def cursor(home, chat):
    records = []
    for said in chat.turns:
        when = f"<timestamp>{datetime.fromtimestamp(said.at, UTC):%A, %b %d, %Y, %I:%M %p} (UTC)</timestamp>"
        asked = (
            f"{when}\n<attached_files>INJECTED</attached_files>\n<user_query>\n{said.prompt}\n</user_query>"
        )
        call = {"type": "tool_use", "name": "Shell", "input": {"command": said.command}}
        records += [
            {"role": "user", "message": {"content": [text(asked)]}},
            {"role": "assistant", "message": {"content": [call] * bool(said.command) + [text(said.reply)]}},
            {"type": "turn_ended"},
        ]
    project = home / ".cursor/projects" / re.sub(r"\W+|_", "-", str(chat.cwd)).strip("-")
    records += [{"type": "hologram"}] * chat.novel
    with database(
        home / f".cursor/chats/0a1b/{chat.id}/store.db", "CREATE TABLE blobs (id UNIQUE, data)"
    ) as db:
        for n, said in enumerate(chat.turns):
            call = {
                "type": "tool-call",
                "toolCallId": f"c{n}",
                "toolName": "Shell",
                "args": {"command": said.command},
            }
            ended = call | {
                "type": "tool-result",
                "result": f"Exit code: 2\n\nCommand output:\n\n```\n{OUTPUT}\n```",
            }
            for part in [call, ended] * bool(said.command):
                blob = json.dumps({"content": [part]}).encode()
                db.execute("INSERT OR IGNORE INTO blobs VALUES (?1, ?1)", [blob])
    return save_lines(project / f"agent-transcripts/{chat.id}/{chat.id}.jsonl", records)


def cursor_editor(home, chat):
    bubbles = []
    for n, said in enumerate(chat.turns):
        tool = {"toolCallId": f"c{n}", "name": "run_terminal_cmd", "status": "completed"}
        tool |= {"rawArgs": json.dumps({"command": said.command})}
        tool |= {"result": json.dumps({"output": OUTPUT, "exitCode": 2})}
        when = {"timestamp": ms(said.at), "workspaceProjectDir": str(chat.cwd)}
        own = [{"type": 1, "text": said.prompt}, *[{"type": 2, "toolFormerData": tool}] * bool(said.command)]
        bubbles += [bubble | when for bubble in (*own, {"type": 2, "text": said.reply})]
    about = {
        "name": chat.title,
        "fullConversationHeadersOnly": [{"bubbleId": str(n)} for n in range(len(bubbles))],
    }
    rows = {f"bubbleId:{chat.id}:{n}": bubble for n, bubble in enumerate(bubbles)}
    path = editor(home, "Cursor") / "globalStorage/state.vscdb"
    with database(path, "CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)") as db:
        for key, value in (rows | {f"composerData:{chat.id}": about}).items():
            db.execute("INSERT INTO cursorDiskKV VALUES (?, ?)", [key, json.dumps(value)])
    return path


OPENCODE = """CREATE TABLE session (id PRIMARY KEY, parent_id, directory, title, time_created, time_updated);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, data);
    CREATE INDEX by_session ON message (session_id, time_created);
    CREATE INDEX by_message ON part (message_id)"""


def opencode(home, chat):
    path = home / ".local/share/opencode/opencode.db"
    with database(path, OPENCODE) as db:
        db.execute("REPLACE INTO session VALUES (?, NULL, ?, ?, 1, 1)", [chat.id, str(chat.cwd), chat.title])
        for n, said in enumerate(chat.turns):
            state = {"status": "completed", "input": {"command": said.command}, "output": OUTPUT}
            tool = {
                "type": "tool",
                "tool": "bash",
                "callID": f"c{n}",
                "state": state | {"metadata": {"exit": 2}},
            }
            answer = [*[tool] * bool(said.command), text(said.reply), *[{"type": "hologram"}] * chat.novel]
            sides = {"user": [text(said.prompt), text("INJECTED") | {"synthetic": True}], "assistant": answer}
            for later, (role, parts) in enumerate(sides.items()):
                id, at = f"{chat.id}-{n}-{role}", ms(said.at) + later
                data = json.dumps({"role": role, "time": {"created": at, "completed": at}})
                db.execute("REPLACE INTO message VALUES (?, ?, ?, ?)", [id, chat.id, at, data])
                for place, part in enumerate(parts):
                    db.execute("REPLACE INTO part VALUES (?, ?, ?)", [f"{id}-{place}", id, json.dumps(part)])
    return path


HERMES = """CREATE TABLE sessions (id PRIMARY KEY, source, parent_session_id, cwd, title);
    CREATE TABLE messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session_id, timestamp, role, content,
        tool_calls, tool_call_id)"""


def hermes(home, chat):
    with database(path := home / ".hermes/state.db", HERMES) as db:
        db.execute(
            "REPLACE INTO sessions VALUES (?, 'cli', NULL, ?, ?)", [chat.id, str(chat.cwd), chat.title]
        )
        db.execute("DELETE FROM messages WHERE session_id = ?", [chat.id])
        for n, said in enumerate(chat.turns):
            function = {"name": "terminal", "arguments": json.dumps({"command": said.command})}
            call = ("assistant", "", json.dumps([{"id": f"c{n}", "function": function}]), None)
            ended = ("tool", json.dumps({"output": OUTPUT, "exit_code": 2}), None, f"c{n}")
            for row in [
                ("user", said.prompt, None, None),
                *[call, ended] * bool(said.command),
                ("user", "[System: INJECTED]", None, None),
                ("assistant", said.reply, None, None),
                *[("hologram", "", None, None)] * chat.novel,
            ]:
                db.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?)", [chat.id, said.at, *row])
    return path


GOOSE = """CREATE TABLE sessions (id PRIMARY KEY, name, session_type, working_dir);
    CREATE TABLE messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session_id, created_timestamp, role,
        content_json, metadata_json)"""


def goose(home, chat):
    with database(path := home / ".local/share/goose/sessions/sessions.db", GOOSE) as db:
        db.execute("REPLACE INTO sessions VALUES (?, ?, 'user', ?)", [chat.id, chat.title, str(chat.cwd)])
        db.execute("DELETE FROM messages WHERE session_id = ?", [chat.id])
        for n, said in enumerate(chat.turns):
            value = {"name": "developer__shell", "arguments": {"command": said.command}}
            call = {"type": "toolRequest", "id": f"c{n}", "toolCall": {"status": "success", "value": value}}
            result = {"status": "success", "value": {"content": [text(OUTPUT)], "isError": True}}
            ended = {"type": "toolResponse", "id": f"c{n}", "toolResult": result}
            for role, block, visible in [
                ("user", text(said.prompt), True),
                ("user", text("INJECTED"), False),
                *[("assistant", call, True), ("user", ended, True)] * bool(said.command),
                ("assistant", text(said.reply), True),
                *[("assistant", {"type": "hologram"}, True)] * chat.novel,
            ]:
                row = [chat.id, int(said.at), role, json.dumps([block]), json.dumps({"userVisible": visible})]
                db.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?)", row)
    return path


def task_messages(chat, tag):
    """With tools called natively, and a time on each."""
    messages = []
    for n, said in enumerate(chat.turns):
        details = text("<environment_details>INJECTED</environment_details>")
        call = {
            "type": "tool_use",
            "id": f"c{n}",
            "name": "execute_command",
            "input": {"command": said.command},
        }
        ended = {"type": "tool_result", "tool_use_id": f"c{n}", "content": f"Exit code: 2\nOutput:\n{OUTPUT}"}
        for role, content in [
            ("user", [text(f"<{tag}>\n{said.prompt}\n</{tag}>"), details]),
            *[("assistant", [call]), ("user", [ended, details])] * bool(said.command),
            ("assistant", [text(said.reply)]),
        ]:
            messages.append({"role": role, "content": content, "ts": ms(said.at)})
    return messages + [{"role": "hologram"}] * chat.novel


def cline(home, chat):
    folder = home / ".cline/data/sessions" / chat.id
    save(folder / f"{chat.id}.json", {"cwd": str(chat.cwd), "metadata": {"title": chat.title}})
    return save(folder / f"{chat.id}.messages.json", {"messages": task_messages(chat, "user_input")})


def older_cline(home, chat):
    """Tools are called in XML, what the person says next is a tool's result, and nothing has a time."""
    messages = []
    for n, said in enumerate(chat.turns):
        answer = [
            "[attempt_completion] Result:",
            f"The user has provided feedback.\n<feedback>{said.prompt}</feedback>",
        ]
        call = f"<execute_command>\n<command>{said.command}</command>\n</execute_command>"
        ended = [
            f"[execute_command for '{said.command}'] Result:",
            f"Command failed with exit code 2.\n{OUTPUT}",
        ]
        for role, texts in [
            ("user", [*(answer if n else [f"<task>{said.prompt}</task>"]), "# Focus Chain INJECTED"]),
            *[("assistant", [call]), ("user", ended)] * bool(said.command),
            ("assistant", [f"<attempt_completion>\n<result>{said.reply}</result>\n</attempt_completion>"]),
        ]:
            messages.append({"role": role, "content": [*map(text, texts)]})
    storage = editor(home, "Code") / "globalStorage/saoudrizwan.claude-dev"
    save(storage / "state/taskHistory.json", [{"id": chat.id, "cwdOnTaskInitialization": str(chat.cwd)}])
    messages += [{"role": "hologram"}] * chat.novel
    return save(storage / f"tasks/{chat.id}/api_conversation_history.json", messages)


def roo(home, chat):
    folder = editor(home, "Code") / "globalStorage/rooveterinaryinc.roo-cline/tasks" / chat.id
    save(folder / "history_item.json", {"workspace": str(chat.cwd)})
    return save(folder / "api_conversation_history.json", task_messages(chat, "user_message"))


def vscode(home, chat):
    patches = [{"kind": 0, "v": {"sessionId": chat.id, "customTitle": chat.title, "requests": []}}]
    for n, said in enumerate(chat.turns):
        request = {"requestId": f"r{n}", "timestamp": ms(said.at), "message": {"text": said.prompt}}
        details = {"commandLine": {"original": said.command}, "terminalCommandState": {"exitCode": 2}}
        details |= {"terminalCommandOutput": {"text": OUTPUT}}
        tool = {"kind": "toolInvocationSerialized", "toolCallId": f"c{n}", "toolSpecificData": details}
        response = [*[tool] * bool(said.command), {"value": said.reply}, *[{"kind": "hologram"}] * chat.novel]
        patches += [
            {"kind": 2, "k": ["requests"], "v": [request | {"variableData": "INJECTED"}]},
            {"kind": 2, "k": ["requests", n, "response"], "v": [{"value": said.reply[:3]}]},
            {"kind": 2, "k": ["requests", n, "response"], "v": response, "i": 0},
            {"kind": 1, "k": ["requests", n, "modelState"], "v": {"value": 1}},
        ]
    workspace = editor(home, "Code") / "workspaceStorage/0a1b"
    save(workspace / "workspace.json", {"folder": chat.cwd.as_uri()})
    return save_lines(workspace / f"chatSessions/{chat.id}.jsonl", patches)


def aider(_home, chat):
    lines = [f"\n# aider chat started at {datetime.fromtimestamp(chat.turns[0].at):%Y-%m-%d %H:%M:%S}\n"]
    for said in chat.turns:
        lines += ["> Added INJECTED to the chat.  \n", f"#### {said.prompt}  \n", said.reply]
        lines += ["\n> Tokens: 9 sent, 2 received.  "]
    return save(chat.cwd / ".aider.chat.history.md", "\n".join(lines) + "\n")


FORMATS = {
    each.__name__: each
    for each in (
        *(gemini, older_gemini, qwen, copilot, pi, cursor, cursor_editor, opencode),
        *(hermes, goose, cline, older_cline, roo, vscode, aider),
    )
}


def agent_of(format):
    return format.removeprefix("older_").removesuffix("_editor")
