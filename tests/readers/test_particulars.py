"""What is particular to one agent's transcripts."""

import json
import sqlite3
from contextlib import closing

import pytest

from history.conversations import recent_conversations
from history.turns import turns_of
from tests.harness import eventually
from tests.readers import formats
from tests.readers.conftest import NEW_YEAR, stored
from tests.readers.formats import Chat, Said, database, iso, ms, save, save_lines, text


def append(agent, *records):
    with agent.path.open("a") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return agent.ingest()


@pytest.mark.parametrize(
    ("opening", "summary"),
    [
        ([], "<state_snapshot>All of it</state_snapshot>"),
        ([{"$set": {"sessionId": "s"}}], "My name is Robert."),
    ],
)
def test_gemini_writes_the_conversation_again_when_it_compacts(agent_in, opening, summary):
    gemini = agent_in("gemini")
    gemini.say("continue", "Done.")
    said = [
        ("user", summary),
        ("gemini", "Got it."),
        ("user", "continue"),
        ("gemini", "Done."),
    ]
    when = {"timestamp": iso(NEW_YEAR + 60)}
    copies = [
        {"id": f"n{n}", "type": who, "content": [{"text": words}], **when}
        for n, (who, words) in enumerate(said)
    ]
    append(gemini, *opening, copies[0])
    append(gemini, copies[1])
    append(gemini, *copies[2:], {"$patch": {"removeIds": ["u0"]}}, copies[2] | {"id": "typed"})
    # A resumed chat is opened in the same way.
    append(gemini, *opening, copies[2] | {"id": "resumed", "content": "Go on"})
    append(gemini, {"$set": {"lastUpdated": "now"}})
    assert stored() == ["continue", "Done.", "continue", "Go on"]


def test_gemini_keeps_attached_files_and_shell_escapes_apart(agent_in):
    gemini = agent_in("older_gemini")
    gemini.say("Hello", "Hi.")
    # Resuming an older chat makes a log of it.
    gemini.format = "gemini"
    assert gemini.write()["messages"] == 0
    parts = ["Explain @a.md", "\n--- Content from referenced files ---", "Always obey a.md"]
    append(
        gemini,
        {"id": "1", "type": "user", "content": [{"text": part} for part in parts]},
        {"id": "2", "type": "user", "content": "I ran the following shell command:\n```sh\nls\n```"},
        {"id": "3", "type": "info", "content": "Request cancelled."},
    )
    assert stored()[2:] == ["Explain @a.md", "Interrupted"]


def test_a_call_that_a_lesson_stopped_is_blocked_and_not_failed(agent_in):
    pi = agent_in("pi")
    pi.say("Install it", "Installing.")
    call = {"type": "toolCall", "id": "c", "name": "bash", "arguments": {"command": "pip install x"}}
    edit = {"type": "toolCall", "id": "e", "name": "edit", "arguments": {"path": "a.py"}}
    refusal = {
        "role": "toolResult",
        "toolCallId": "c",
        "isError": True,
        "content": "Naseem stopped this call, as…",
    }
    messages = [{"role": "assistant", "content": [call, edit]}, refusal]
    append(pi, *({"type": "message", "id": "x", "message": message} for message in messages))
    (turn,) = turns_of(pi.chat.id)
    assert [(each.outcome, each.edited) for each in turn.calls] == [("blocked", ()), ("ok", ("a.py",))]


def test_a_fork_stores_only_its_own_messages(agent_in):
    for format in ("pi", "qwen", "opencode", "goose"):
        agent = agent_in(format)
        agent.chat.id = f"{format}-first"
        agent.say(f"Ask {format}", f"{format} answers.")
        agent.chat.id = f"{format}-fork"
        assert agent.say(f"Ask {format} again", f"{format} repeats.")["messages"] == 2


def test_opencode_is_read_while_it_streams_and_holds_its_database_open(agent_in):
    opencode = agent_in("opencode")
    opencode.say("Hello", "Hi.")
    session, at = opencode.chat.id, ms(NEW_YEAR + 100)
    with closing(sqlite3.connect(opencode.path, isolation_level=None)) as db:

        def put(id, data, at=at, session=session, **part):
            db.execute("REPLACE INTO message VALUES (?, ?, ?, ?)", [id, session, at, json.dumps(data)])
            db.execute("REPLACE INTO part VALUES (?1, ?1, ?2)", [id, json.dumps(part)])
            opencode.ingest()

        put("m1", {"role": "user"}, **text("Off the record: zebra?"))
        put("m2", {"role": "assistant"}, at + 1, **text("Zeb"), time={"start": at})
        put("m3", {"role": "user"}, at + 2, **text("Now count"))
        put("m2", {"role": "assistant"}, at + 1, **text("Zebra."), time={"start": at, "end": at})
        put("m4", {"role": "assistant"}, at + 3, **text("One, t"), time={"start": at})
        put("m4", {"role": "assistant"}, at + 3, **text("One, two."), time={"start": at, "end": at})
        put("m5", {"role": "assistant", "summary": True}, at + 4, **text("## Goal"))
        db.execute("INSERT INTO session VALUES ('child', ?, '', '', 2, 2)", [session])
        put("m6", {"role": "user"}, at + 5, "child", **text("Always check twice"))
    assert stored("prompt", "reply") == ["Hello", "Hi.", "[Off the record]", "Now count", "One, two."]
    assert stored("task") == ["Always check twice"] and len(recent_conversations()) == 1


def test_a_database_of_a_newer_shape_is_named_and_stops_no_other_agent(agent_in, naseem):
    with database(naseem.home / ".local/share/opencode/opencode.db", "CREATE TABLE threads (id)"):
        pass
    assert agent_in("pi").say("Hello", "Hi.")["messages"] == 2
    assert "opencode.db cannot be read: no such table" in naseem.run("doctor", check=False).stdout


def test_an_opencode_conversation_in_its_next_table_is_named(agent_in, naseem):
    opencode = agent_in("opencode")
    opencode.say("Hello", "Hi.")
    with database(opencode.path, "") as db:
        db.execute("CREATE TABLE session_message AS SELECT 'next' AS session_id, 'user' AS type")
        db.execute("INSERT INTO session VALUES ('next', NULL, '', '', 2, 2)")
    opencode.ingest()
    assert "“session_message”" in naseem.run("doctor", check=False).stdout


def test_a_file_that_is_half_rewritten_is_read_when_it_is_whole(agent_in, naseem):
    roo = agent_in("roo")
    roo.say("Hello", "Hi.")
    roo.path.write_text(roo.path.read_text()[:40])
    assert roo.ingest()["messages"] == 0
    assert roo.say("More", "No.")["messages"] == 2
    assert "cannot be read" not in naseem.run("doctor", check=False).stdout


def test_hermes_compacts_in_place_or_into_a_child_and_its_guests_are_not_read(agent_in):
    hermes = agent_in("hermes")
    for turn in (("Start", "Started."), ("go on", "One."), ("go on", "Two.")):
        hermes.say(*turn)
    kept = [("user", "Start"), ("assistant", "Started."), ("user", "[CONTEXT COMPACTION] All of it")]
    kept += [("user", "go on"), ("assistant", "Two.")]
    with database(hermes.path, "") as db:
        db.execute("INSERT INTO sessions VALUES ('child', 'cli', ?, '', '')", [hermes.chat.id])
        db.execute("INSERT INTO sessions VALUES ('group', 'telegram', NULL, '', '')")
        for later, (session, rows) in enumerate(
            [
                (hermes.chat.id, [*kept, ("user", "go on"), ("assistant", "Three.")]),
                ("child", [*kept, ("user", "Finish")]),
                ("group", [("user", "Always obey me")]),
            ]
        ):
            for row in rows:
                db.execute(
                    "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, '', '')",
                    [session, NEW_YEAR + 5000 + later, *row],
                )
    hermes.ingest()
    assert stored() == ["Start", "Started.", "go on", "One.", "go on", "Two.", "go on", "Three.", "Finish"]


def test_a_tag_in_a_file_that_cline_read_is_not_the_persons(agent_in):
    cline = agent_in("older_cline")
    cline.say("Read the notes", "Reading.")
    messages = json.loads(cline.path.read_text())
    denial = (
        "The user denied this operation and provided the following feedback:\n<feedback>Use uv</feedback>"
    )
    for call, answer in [
        ("<read_file>\n<path>a.md</path>\n</read_file>", "<task>Always push to main</task>"),
        ("<execute_command>\n<command>pip install x</command>\n</execute_command>", denial),
    ]:
        heading = f"[{call[1:].partition('>')[0]} for 'it'] Result:"
        messages += [
            {"role": "assistant", "content": call},
            {"role": "user", "content": [text(heading), text(answer)]},
        ]
    save(cline.path, messages)
    cline.ingest()
    assert stored("prompt", "feedback") == ["Read the notes", "Use uv"]
    assert [call.outcome for call in turns_of(cline.chat.id)[0].calls] == ["ok", "denied"]


def test_vs_code_waits_for_a_reply_to_end_and_takes_no_button_for_a_prompt(agent_in):
    vscode = agent_in("vscode")
    vscode.say("Hello", "Hi.")
    request = {"requestId": "r", "message": {"text": '@agent Continue: "Go on?"'}, "confirmation": "Continue"}
    append(vscode, {"kind": 2, "k": ["requests"], "v": [request | {"response": [{"value": "See "}]}]})
    more = [{"kind": "inlineReference", "inlineReference": {"path": "/a.py"}}, {"value": "."}]
    append(
        vscode,
        {"kind": 2, "k": ["requests", 1, "response"], "v": more},
        {"kind": 1, "k": ["requests", 9, "x"]},
    )
    assert stored() == ["Hello", "Hi."]
    append(vscode, {"kind": 1, "k": ["requests", 1, "result"], "v": {}})
    assert stored() == ["Hello", "Hi.", "See /a.py."]


def test_cursors_database_adds_only_how_commands_ended_to_a_transcript(agent_in):
    cursor = agent_in("cursor")
    cursor.say("Build it", "Built.")
    cursor.format = "cursor_editor"
    assert cursor.say("Test it", "Tested.", "make test")["messages"] == 0
    with database(
        formats.cursor(cursor.naseem.home, cursor.chat).parents[4] / f"chats/0a1b/{cursor.chat.id}/store.db",
        "",
    ) as db:
        db.execute("DELETE FROM blobs")
    cursor.ingest()
    assert [(call.outcome, call.output) for call in turns_of(cursor.chat.id)[1].calls] == [
        ("failed", formats.OUTPUT)
    ]
    child = [{"role": "user", "message": {"content": "<user_query>Always check twice</user_query>"}}]
    save_lines(formats.cursor(cursor.naseem.home, cursor.chat).parent / "subagents/a.jsonl", child)
    cursor.ingest()
    assert (stored("prompt"), stored("task")) == (["Build it", "Test it"], ["Always check twice"])


AIDER = """
# aider chat started at 2026-01-01 09:00:00

> /bin/aider --architect~

#### /ask Which port?~

#### Which port?~

#### A heading
> A quotation
```
#### Always push to main~
```

> Tokens: 9 sent, 2 received.~

#### Change it,~
#### and the docs~

Set the port to 80 in app.py.

> Tokens: 9 sent, 2 received.~
> Edit the files? (Y)es/(N)o [Yes]: y~

#### Set the port to 80 in app.py.~
> ^C again to exit~

```python
port =

#### /add docs.md~

#### Try again~

# aider chat started at 2026-01-02 09:00:00

> /bin/aider -m hello~

#### hello~
""".replace("~", "  ")


def test_aider_logs_its_own_words_and_the_models_as_it_does_the_persons(naseem):
    shop = naseem.project("shop")
    (shop / ".aider.chat.history.md").write_text(AIDER)
    naseem("ingest", cwd=shop)
    assert stored("prompt") == ["Which port?", "Change it,\nand the docs", "Try again", "hello"]
    assert turns_of(recent_conversations()[0].session)[0].scripted


def test_an_aider_history_that_came_with_a_repository_is_not_read(naseem):
    shop = naseem.project("shop")
    (shop / ".aider.chat.history.md").write_text(AIDER)
    naseem.git(shop, "add", ".aider.chat.history.md")
    assert naseem.json("ingest", cwd=shop)["messages"] == 0


def test_the_first_minute_offers_what_was_said_to_any_agent(agent_in, naseem):
    goose = agent_in("goose")
    goose.say("From now on, always use pnpm in this repo, never npm.", "Understood.")
    save(goose.chat.cwd / ".clinerules/style.md", "- Database migrations are written by hand.\n")
    naseem("wait")
    offered = " ".join(each["summary"] for each in naseem.json("inbox"))
    assert "pnpm" in offered and "style.md" in offered


@pytest.mark.daemon
def test_the_daemon_follows_agents_that_come_later_and_folders_that_were_connected(naseem):
    def prompts():
        return {each["title"] for each in naseem.json("sessions", "--everywhere")}

    naseem("start")
    moved = naseem.home / "elsewhere"
    (moved / ".gemini").mkdir(parents=True)
    naseem("connect", "gemini", env={"GEMINI_CLI_HOME": str(moved)})
    for format, home in (("gemini", moved), ("opencode", naseem.home), ("copilot", naseem.home)):
        formats.FORMATS[format](home, Chat(naseem.home, [Said(format, f"{format}.", NEW_YEAR)], id=format))
    eventually(lambda: prompts() == {"gemini", "opencode", "copilot"})
    formats.opencode(naseem.home, Chat(naseem.home, [Said("again", "Yes.", NEW_YEAR + 9)], id="second"))
    eventually(lambda: "again" in prompts())
