import json
import random

import pytest

from agents.readers.content import KEPT, clip
from agents.turn import ToolCall, Turn
from core.text.redaction import redact
from history.conversations import find_conversation, recent_conversations
from history.incoming.ingest import ingest_file, record_turn, skip_file
from history.incoming.intake import Counts
from history.turns import human_prompts, turns_of
from tests.fake_secrets import shaped_secrets
from tests.history.lines import assistant, call, result, user, write


@pytest.fixture
def ingest(data, tmp_path):
    return lambda name, *entries: ingest_file(write(tmp_path / f"{name}.jsonl", *entries), "claude")


def humans(session):
    return [turn.human for turn in turns_of(session)]


def test_calls_are_paired_with_their_outcomes(ingest):
    denial = (
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
    )
    ingest(
        "s1",
        user("Install the packages"),
        assistant([{"type": "thinking", "thinking": "Try npm."}]),
        call("a", "Bash", command="npm install"),
        call("b", "Edit", file_path="/projects/shop/a.py"),
        result("b", "done"),
        result("a", f"{denial}use pnpm\n\nNote: The user's next message may hold a correction.", error=True),
        call("c", "Bash", command="pnpm i"),
        result("c", "Exit code 1\nrejected by user", error=True),
        call("d", "Bash", command="rm -r build"),
        result("d", "PreToolUse:Bash hook error: [guard]: no", error=True),
        call("e", "Skill", skill="release"),
        assistant("Stopped."),
        user("[Request interrupted by user]"),
    )
    (turn,) = turns_of("s1")
    assert [(c.command, c.outcome, c.feedback) for c in turn.calls[:4]] == [
        ("npm install", "denied", "use pnpm"),
        ("", "ok", ""),
        ("pnpm i", "failed", ""),
        ("rm -r build", "blocked", ""),
    ]
    assert turn.calls[1].edited == ("/projects/shop/a.py",)
    assert (turn.reasoning, turn.reply, turn.skills) == ("Try npm.", "Stopped.", ["release"])
    assert turn.interrupted


def test_only_typed_text_is_human(ingest, tmp_path):
    ingest(
        "s1",
        user("<system-reminder>Be brief.</system-reminder>Fix the <b> tag"),
        user("An expansion", isMeta=True),
        user("Earlier work", isCompactSummary=True),
        user("<local-command-stdout>ok</local-command-stdout>"),
        user("<task-notification>done</task-notification>"),
        user("Tool loaded."),
        user("From a teammate", origin={"kind": "peer"}),
        user("Search the repository", isSidechain=True),
        {
            "type": "attachment",
            "attachment": {"type": "hook_additional_context", "content": ["Prefers tabs"]},
        },
        user(
            "<command-message>fix</command-message><command-name>/fix</command-name><command-args>login</command-args>"
        ),
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "and logout"}},
        user("From a script", entrypoint="sdk-cli"),
    )
    ingest("s1/subagents/agent-7", user("List the tests", agentId="7", isSidechain=True))
    assert humans("s1") == ["Fix the <b> tag", "login", "and logout", "From a script"]
    assert [prompt.scripted for prompt in human_prompts()] == [False, False, False, True]
    assert [conversation.messages for conversation in recent_conversations()] == [6]


def test_a_resume_and_a_fork_add_only_what_is_new(ingest):
    first, answer = user("Pick a queue"), assistant("Redis")
    ingest("s1", first, answer)
    assert ingest("s2", first, {**answer, "sessionId": "s2"}, user("Why?", "s2")).messages == 1
    copy = user("Pick a queue", "s3", forkedFrom={"sessionId": "s1", "messageUuid": first["uuid"]})
    assert ingest("s3", copy, user("Another one", "s3")).messages == 1
    assert (humans("s2"), humans("s3"), find_conversation("s3").parent) == (["Why?"], ["Another one"], "s1")


@pytest.mark.parametrize("stamp", [None, "yesterday", 1773133200, 1773133200000, "2026-03-10", [], 1e99])
def test_sparse_transcripts_lose_nothing(ingest, stamp):
    for name in ("a", "b"):
        bare = {"type": "user", "message": {"content": "yes"}, "timestamp": stamp}
        assert ingest(name, {**bare, "uuid": "u1"}, bare, bare) == Counts(1, 3, 0)
        assert humans(name) == ["yes"] * 3
        assert 1e9 < turns_of(name)[0].at < 1e10


def test_a_bad_line_costs_only_itself_and_a_torn_one_waits(ingest, tmp_path):
    half_emoji = json.dumps(user("cut \ud83d"))
    assert ingest("s1", "\ufeff" + json.dumps(user("one")) + "\r", "{oops", "[1]", "", half_emoji) == Counts(
        1, 2, 2
    )
    path, line = tmp_path / "s1.jsonl", json.dumps(user("three"))
    for piece, new in [(line[:30], 0), (line[30:], 1), ("\n", 0)]:
        with path.open("a") as file:
            file.write(piece)
        assert ingest_file(path, "claude") == Counts(0, new, 0)
    assert humans("s1") == ["one", "cut ?", "three"]


def test_positions_hold_when_a_file_grows_or_is_rewritten(ingest, tmp_path):
    first = user("one")
    ingest("s1", first)
    (before,) = turns_of("s1")
    ingest("s1", assistant("late reply"), user("two"))
    assert [turn.human for turn in turns_of("s1", after=before.position)] == ["two"]
    rewritten = write(tmp_path / "s1.jsonl", user("three " * 200), first, mode="w")
    assert ingest_file(rewritten, "claude").messages == 1
    assert (turns_of("s1")[0].position, turns_of("s1")[0].reply) == (before.position, "late reply")


def test_skipped_text_stays_out_even_when_a_resume_copies_it(ingest, tmp_path, data):
    private = user("Something private")
    skip_file(write(tmp_path / "s1.jsonl", private), "claude")
    ingest("s1", user("Back on"))
    ingest("s2", {**private, "sessionId": "s2"})
    assert [prompt.text for prompt in human_prompts()] == ["Back on"]
    assert (data / "history.sqlite3").stat().st_mode & 0o777 == 0o600


def test_long_output_keeps_its_start_and_its_end(ingest):
    ingest(
        "s1", user("Build"), call("a", "Bash", command="make"), result("a", "START\n" + "x\n" * 9000 + "END")
    )
    output = turns_of("s1")[0].calls[0].output
    assert output.startswith("START") and output.endswith("END") and len(output) < 2200


def test_a_chat_turn_reads_back_as_it_was_given(data):
    calls = [ToolCall(name="search", input="queue", output="none", outcome="failed")]
    turn = Turn(agent="naseem", session="c", id="1", at=1.7e9, human="Hi", reply="Hello", calls=calls)
    stored_id = record_turn(turn)
    assert record_turn(turn) == ""
    (stored,) = turns_of("c")
    assert (stored.id, stored.human, stored.reply, stored.calls) == (stored_id, "Hi", "Hello", calls)


def test_shortening_never_leaves_half_a_secret():
    for secret in [secret for _, secret in shaped_secrets(random.Random(1)) if len(secret) >= 20]:
        half = len(secret) // 2
        for before, after in [(KEPT - half, 3000), (3000, KEPT - half)]:
            kept = redact(clip(f"{'a ' * (before // 2)}{secret}{' z' * (after // 2)}"))
            assert secret[half - 10 : half - 2] not in kept and secret[half + 2 : half + 10] not in kept


def queue(operation, content=None, second=0):
    at = f"2026-03-10T09:00:{second:02}Z"
    return {"type": "queue-operation", "operation": operation, "timestamp": at, "content": content}


def test_what_is_typed_during_a_reply_is_kept_once_however_it_is_handed_over(ingest):
    ingest("s1", user("Rename the module"), queue("enqueue", "and leave the old alias"), assistant("On it."))
    ingest("s1", queue("remove", second=1), queue("enqueue", "second thoughts"), queue("popAll"))
    ingest("s1", queue("enqueue", "then push"), assistant("Renamed."), queue("dequeue"), user("then push"))
    attached = user("", type="attachment", attachment={"type": "queued_command", "prompt": "to origin"})
    ingest("s1", queue("enqueue", "to origin"), queue("remove", second=2), attached, assistant("Pushed."))
    assert humans("s1") == ["Rename the module", "and leave the old alias", "then push", "to origin"]
    assert turns_of("s1")[0].reply == "On it."


def test_only_a_typed_answer_to_a_question_is_the_persons(ingest):
    questions = [
        {"question": q, "options": [{"label": "Yes"}, {"label": "No"}]} for q in ("Cache?", "Where?")
    ]
    details = {"questions": questions, "answers": {"Cache?": "Yes", "Where?": "we only use Valkey here"}}
    ingest("s1", user("Speed it up"), call("a", "AskUserQuestion"), result("a", "…", toolUseResult=details))
    assert turns_of("s1")[0].calls[0].feedback == "we only use Valkey here"


def test_an_accepted_plan_is_the_agents_text(ingest):
    plan = "Implement the following plan:\n\n# Split the mailer\n\n- Never send twice."
    ingest("s1", user(f"{plan}\n\nIf you need specific details from before exiting plan mode, read it."))
    (turn,) = turns_of("s1")
    assert (turn.human, turn.reply) == ("", "# Split the mailer\n\n- Never send twice.")
    assert find_conversation("s1").title == "Split the mailer"


def test_the_line_after_a_task_notification_is_not_typed(ingest):
    notice = (
        "<task-notification>\n<task-id>a</task-id>\n</task-notification>\nFull transcript available at: /a"
    )
    assert ingest("s1", user(notice)).messages == 0
