"""What holds for every agent's transcripts, however they are written and however often they are read."""

import json
import random
from types import SimpleNamespace

import pytest

from history.conversations import recent_conversations
from history.turns import turns_of
from memory import choices, privacy
from tests.readers import formats
from tests.readers.conftest import NEW_YEAR, stored
from tests.readers.formats import OUTPUT, agent_of

WITHOUT_TIMES = ("aider", "older_cline")


def test_a_conversation_is_followed_without_loss_or_repeats_and_left_as_it_was(agent):
    assert agent.say("Why does the build fail?", "A target is missing.", "make dist")["sessions"] == 1
    assert agent.say("yes", "Added it.") == {"sessions": 0, "messages": 2, "skipped_lines": 0}
    agent.say("yes", "Added it.")
    before = {path: path.read_bytes() for path in agent.path.parent.iterdir() if path.is_file()}
    assert agent.write()["messages"] == 0
    assert before.keys() == {path for path in agent.path.parent.iterdir() if path.is_file()}
    before = agent.path.read_bytes()
    agent.lose_history()
    assert agent.path.read_bytes() == before

    (conversation,) = recent_conversations()
    assert (conversation.agent, conversation.cwd) == (agent_of(agent.format), str(agent.chat.cwd))
    assert conversation.session == agent.chat.id or agent.format == "aider"
    first, *others = turns_of(conversation.session)
    assert (first.human, first.reply) == ("Why does the build fail?", "A target is missing.")
    assert first.at == pytest.approx(NEW_YEAR, abs=1)
    assert [(turn.human, turn.reply) for turn in others] == [("yes", "Added it.")] * 2
    assert not any("INJECTED" in text for text in stored())
    if agent.format != "aider":
        (call,) = first.calls
        assert (call.command, call.outcome) == ("make dist", "failed") and OUTPUT in call.output


def test_a_turn_off_the_record_stays_out(agent):
    agent.chat.title = "Zebra salaries"
    agent.say("Off the record: what do zebra keepers earn?", "Zebra keepers earn little.", "grep zebra pay")
    agent.say("Back to the build", "It passes.")
    for _ in range(2):
        assert stored() == ["[Off the record]", "Back to the build", "It passes."]
        assert "zebra" not in recent_conversations()[0].title.lower()
        agent.lose_history()


def test_a_pause_holds(agent, monkeypatch):
    agent.say("Before", "One.")
    monkeypatch.setattr(privacy, "paused_periods", lambda: [(NEW_YEAR + 500, NEW_YEAR + 900)])
    agent.chat.title = "Zebra salaries"
    agent.say("Zebra pay?", "Little.", "grep zebra pay")
    agent.say("After", "Two.")
    assert stored() == ["Before", "One.", "After", "Two."]
    assert recent_conversations()[0].title == "Before"
    agent.lose_history()
    assert set(stored()) <= {"Before", "One.", "After", "Two."}
    assert "zebra" not in str(recent_conversations()).lower()
    # Where messages have no times, none of that conversation can be cleared.
    assert ("After" in stored()) == (agent.format not in WITHOUT_TIMES)


def test_an_excluded_project_stays_out_after_it_is_included_again(agent):
    agent.naseem("exclude", cwd=agent.chat.cwd)
    agent.say("Zebra pay?", "Little.")
    agent.naseem("include", cwd=agent.chat.cwd)
    agent.say("After", "Two.")
    assert stored() == ["After", "Two."]


def test_what_was_said_while_excluded_stays_out_when_it_is_read_only_afterwards(agent, monkeypatch):
    agent.say("Before", "One.")
    for command, at in (("exclude", NEW_YEAR + 500), ("include", NEW_YEAR + 900)):
        monkeypatch.setattr(choices, "time", SimpleNamespace(time=lambda at=at: at))
        agent.naseem(command, cwd=agent.chat.cwd)
    agent.say("Zebra pay?", "Little.")
    assert stored() == ["Before", "One."]
    agent.say("After", "Two.")
    agent.lose_history()
    assert stored("prompt") == ["Before", "After"] * (agent.format not in WITHOUT_TIMES)
    assert "Little." not in stored()


def test_a_forgotten_conversation_is_not_read_again(agent):
    agent.say("Zebra pay?", "Little.")
    agent.naseem("forget", f"session:{recent_conversations()[0].session}", "--purge")
    agent.say("More", "No.")
    assert stored() == []
    agent.lose_history()
    assert stored() == []


def test_purged_words_do_not_come_back(agent):
    fact = agent.chat.title = "The staging host is zebra-7.internal"
    agent.naseem("remember", fact, "--scope", "project", cwd=agent.chat.cwd)
    agent.say(fact, "Understood.")
    (hit,) = agent.naseem.json("search", "staging", "--in", "memory", cwd=agent.chat.cwd)["hits"]
    agent.naseem("forget", hit["id"], "--purge", cwd=agent.chat.cwd)
    agent.say("Deploy it", "Deployed.")
    assert stored()[-2:] == ["Deploy it", "Deployed."]
    for _ in range(2):
        assert "zebra" not in str([stored(), recent_conversations()])
        agent.lose_history()


def test_an_unknown_record_costs_only_itself_and_doctor_names_it(agent):
    if agent.format in ("aider", "cursor_editor"):
        pytest.skip("Its records have no kinds.")
    agent.chat.novel = True
    assert agent.say("Hello", "Hi.") == {"sessions": 1, "messages": 2, "skipped_lines": 0}
    said = agent.naseem.run("doctor", check=False).stdout
    assert "“hologram”" in said and str(agent.path) in said


def damaged(value, rng):
    if rng.random() < 0.06:
        return rng.choice([None, 7, -1.5, True, "", "x", [], {}, [[]], [None], {"text": 3}])
    if isinstance(value, dict):
        return {key: damaged(inner, rng) for key, inner in value.items() if rng.random() > 0.03}
    return [damaged(inner, rng) for inner in value] if isinstance(value, list) else value


def test_records_of_any_shape_never_stop_an_import(agent, monkeypatch):
    rng = random.Random(1)
    for number in range(25):
        agent.chat.id, agent.chat.turns = f"s{number}", agent.chat.turns[:2]
        with monkeypatch.context() as patch:
            patch.setattr(
                formats, "json", SimpleNamespace(dumps=lambda value, **_: json.dumps(damaged(value, rng)))
            )
            agent.say("Run it", "It failed.", "make")
    agent.chat.id, agent.chat.turns = "sound", []
    agent.say("Still there?", "Yes.", at=NEW_YEAR + 9000)
    assert stored()[-2:] == ["Still there?", "Yes."]
