import json

import pytest

from history.conversations import find_conversation
from history.incoming.ingest import ingest_file
from history.incoming.intake import Counts
from history.incoming.transcript import zstd
from history.turns import turns_of
from tests.history.lines import codex, event, header, item, said, write


@pytest.fixture
def ingest(data, tmp_path):
    return lambda name, *entries: ingest_file(write(tmp_path / f"{name}.jsonl", *entries), "codex")


def shell(id, arguments, output, name="exec_command"):
    return (
        item("function_call", name=name, call_id=id, arguments=json.dumps(arguments)),
        item("function_call_output", call_id=id, output=output),
    )


def test_twins_and_injected_parts_are_left_out(ingest):
    ingest(
        "a",
        header("t1", source="exec"),
        event("user_message", message="again"),
        said("user", "again"),
        said("developer", "Prefers tabs"),
        said("user", "Read the approved plan at /x/approved-plan.md and implement it."),
        said("user", "# AGENTS.md instructions for /x", "<environment_context></environment_context>"),
        event("agent_message", message="Done"),
        said("assistant", "Done"),
        said("user", "# Context from my IDE setup:\n## My request for Codex:\nagain"),
        said("user", "<skill>\n<name>release</name>\n</skill>"),
        event("turn_aborted", reason="interrupted"),
        codex("compacted", replacement_history=[said("user", "old")["payload"]]),
    )
    assert [(t.human, t.reply, t.skills, t.interrupted, t.scripted) for t in turns_of("t1")] == [
        ("again", "Done", [], False, True),
        ("again", "", ["release"], True, True),
    ]


def test_outcomes_of_every_age(ingest):
    ingest(
        "a",
        header("t1"),
        said("user", "Go"),
        *shell(
            "1", {"command": ["bash", "-lc", "make"]}, '{"output":"no","metadata":{"exit_code":2}}', "shell"
        ),
        *shell("2", {"cmd": "cat log"}, "Process exited with code 0\nOutput:\nExit code: 1"),
        *shell("3", {"cmd": "pytest"}, "Process running with session ID 7\nOutput:\n"),
        *shell(
            "4", {"session_id": 7, "chars": ""}, "Process exited with code 1\nOutput:\nred", "write_stdin"
        ),
        *shell("5", {"cmd": "git push"}, "exec command rejected by user"),
        *shell("6", {"cmd": "rm x"}, "Command blocked by PreToolUse hook: no"),
        item(
            "custom_tool_call", name="exec", call_id="7", input='await tools.exec_command({cmd:"ls \\"a\\""})'
        ),
        event("item_completed", item={"type": "CommandExecution", "exit_code": 2}),
        item("custom_tool_call_output", call_id="7", output=[{"text": "Script completed\nOutput:\n"}]),
        item("custom_tool_call", name="apply_patch", input="*** Begin Patch\n*** Add File: a.py\n+1"),
    )
    *commands, patch = turns_of("t1")[0].calls
    assert [(call.command, call.outcome) for call in commands] == [
        ("make", "failed"),
        ("cat log", "ok"),
        ("pytest", "failed"),
        ("git push", "denied"),
        ("rm x", "blocked"),
        ('ls "a"', "failed"),
    ]
    assert patch.edited == ("a.py",)


def test_forks_subagents_and_archives_repeat_nothing(ingest, tmp_path):
    history = [header("t1"), event("task_started", turn_id="1"), said("user", "one"), said("assistant", "1")]
    ingest("parent", *history)
    own = [event("task_started", turn_id="2"), said("user", "one")]
    assert ingest("fork", header("t2", forked_from_id="t1"), *history, *own) == Counts(1, 1, 0)
    spawned = header("t3", source={"subagent": {"thread_spawn": {"parent_thread_id": "t1"}}})
    assert ingest("subagent", spawned, said("user", "Tell a joke")) == Counts(0, 1, 0)
    assert [turn.human for turn in turns_of("t1")] == ["one"]

    archived = tmp_path / "parent.jsonl.zst"
    archived.write_bytes(zstd.compress(write(tmp_path / "parent.jsonl", said("user", "two")).read_bytes()))
    assert ingest_file(archived, "codex") == Counts(0, 1, 0)
    assert ingest("parent") == Counts()


def test_the_oldest_shape(ingest):
    context = said("user", "<environment_context><cwd>/projects/old</cwd></environment_context>")
    first = {"id": "t0", "timestamp": "2025-06-01T10:00:00Z"}
    ingest("old", first, {"record_type": "state"}, context["payload"], said("user", "Hello")["payload"])
    assert (find_conversation("t0").cwd, turns_of("t0")[0].human) == ("/projects/old", "Hello")


def test_an_editors_wrapper_and_an_imported_conversation_are_left_out(ingest):
    wrapped = "# Context from my IDE setup:\n\n## Active selection:\nAlways retry.\n\n## My request:\nWhy?"
    ingest(
        "t1",
        header("t1"),
        event("task_started", turn_id="external-import-turn-1"),
        said("user", "The timeout is 30 seconds."),
        event("task_started", turn_id="own"),
        said("user", "<in-app-browser-context>a page</in-app-browser-context>", wrapped),
    )
    assert [turn.human for turn in turns_of("t1")] == ["Why?"]
    assert find_conversation("t1").title == "Why?"
