import signal
import subprocess
import threading

import pytest

from tests.chat.steps import SLEEP, call, configure, known_project, sleeper
from tests.harness import COMMAND, eventually, is_gone
from tests.model_server import Reply

AGENT_SHELL = {"CLAUDECODE": "1"}


def test_one_turn_is_briefed_filed_and_kept_once(provider, naseem, model):
    shop = known_project(naseem, {})
    naseem("remember", "The API listens on port 7001", "--scope", "project", cwd=shop)
    model.script(call("note", text="Deploys go through the release branch", scope="project"), "One.\nTwo.")
    assert naseem("ask", "My name is Dana. How do we deploy?", cwd=shop) == "One.\nTwo.\n"
    assert "port 7001" in model.requests[0].system
    assert model.requests[0].provider == provider
    assert ("cache_control" in model.requests[0].body) == (provider == "anthropic")
    naseem("wait")
    assert "Name: Dana" in naseem.read("USER.md")
    assert "release branch" in (shop / "naseem" / "memory.md").read_text()
    assert [each["agent"] for each in naseem.json("sessions", "--everywhere")] == ["naseem"]
    assert len(model.requests) == 2

    model.script(call("search", query="port", project="shop"), "No idea.")
    assert naseem.json("ask", "Which port?", "-", stdin="My name is Mallory.")["reply"] == "No idea."
    assert "Mallory" in model.requests[2].last and "7001" not in model.requests[3].text
    model.script("Hello.")
    naseem("ask", "My name is Eve.", env=AGENT_SHELL)
    naseem("wait")
    assert "Name: Dana" in naseem.read("USER.md")

    assert "no persona" in naseem.fails("ask", "Hi", "--persona", "Nobody")
    assert "Write a message" in naseem.fails("ask", " ")
    naseem("personas", "add", "Aria")
    model.script("Aria here.")
    naseem("ask", "Never use exclamation marks.", "--persona", "aria")
    assert "You are Aria" in model.requests[5].system
    naseem("wait")
    assert "exclamation marks" in naseem.read("personas/Aria.md")


@pytest.mark.daemon
def test_nothing_acts_without_approval_and_nothing_hangs(naseem, model):
    shop = known_project(naseem, {"old.txt": "old\n"})
    acts = [("edit_file", {"path": "new.txt", "new": "new\n"}), ("run_command", {"command": "rm old.txt"})]
    model.script(*[Reply(calls=acts), "Tried."] * 3)
    done = naseem.run("ask", "Tidy", cwd=shop)
    assert done.stdout == "Tried.\n" and "Edit new.txt; Run rm old.txt. Try --autonomous" in done.stderr

    naseem("studio", "policy", "approval_strictness", "relaxed")
    assert "not an agent" in naseem.fails("ask", "Tidy", "--autonomous", cwd=shop, env=AGENT_SHELL)
    assert len(naseem.json("ask", "Tidy", cwd=shop, env=AGENT_SHELL)["not_done"]) == 2
    assert not (shop / "new.txt").exists()

    assert naseem.json("ask", "Tidy", "--autonomous", cwd=shop)["not_done"] == ["Run rm old.txt"]
    assert (shop / "new.txt").exists() and (shop / "old.txt").exists()
    naseem("wait")
    assert naseem.json("lessons", cwd=shop) == []

    naseem.git(shop, "commit", "--allow-empty", "-m", "First")
    naseem.git(shop, "worktree", "add", "../feature")
    model.script(
        call("edit_file", path="here.txt", new="here\n"), "Done.", call("run_command", command=SLEEP)
    )
    naseem("ask", "Write it", cwd=naseem.home / "feature")
    assert (naseem.home / "feature" / "here.txt").exists() and not (shop / "here.txt").exists()

    client = subprocess.Popen([COMMAND, "ask", "--autonomous", "Serve"], cwd=shop, env=naseem.env)
    process = sleeper(shop)
    client.send_signal(signal.SIGINT)
    assert client.wait(30) == 130
    eventually(lambda: is_gone(process))


def test_failures_are_named_and_the_message_is_still_filed(provider, naseem, model):
    model.script(Reply(status=401), Reply(status=429), Reply("Half of a long reply", broken=True), "")
    assert "401" in naseem.fails("ask", "My name is Dana.")
    assert "429" in naseem.fails("ask", "Hello")
    assert "broke off" in naseem.fails("ask", "Hello")
    assert "nothing" in naseem.fails("ask", "Hello")
    configure(naseem, "model_timeout = 0.3")
    model.script(Reply("Too slow by far", hold=threading.Event()))
    assert "timed out" in naseem.fails("ask", "Hello")
    naseem("wait")
    assert "Name: Dana" in naseem.read("USER.md")
    assert len(naseem.json("sessions")) == 5


def test_a_run_stops_at_its_limits(naseem, model):
    configure(naseem, "chat_max_calls = 3", "chat_max_dollars = 0.2", "model_daily_calls = 6")
    model.otherwise = call("search", query="more")
    assert "3 model calls" in naseem.fails("ask", "Loop")
    assert len(model.requests) == 3
    model.script(*[Reply(calls=[("search", {"query": "more"})], tokens=(1_000_000, 0))] * 2)
    assert "$0.2" in naseem.fails("ask", "Spend")
    assert len(model.requests) == 5
    assert "daily cap" in naseem.fails("ask", "Loop")
    assert len(model.requests) == 6


def test_what_is_off_the_record_or_forgotten_is_nowhere_on_disk(naseem, model):
    def holders(word):
        return [
            path for path in naseem.data.rglob("*") if path.is_file() and word.encode() in path.read_bytes()
        ]

    model.script(call("note", text="The user is called Zebedee"), "Hello Zebedee.")
    assert naseem.json("ask", "My name is Zebedee.", env={"NASEEM_OFF": "1"})["reply"] == "Hello Zebedee."
    naseem("pause")
    model.script("Hello Zebedee.")
    with naseem.web() as web:
        path = web.post("/chat/begin/", data={"prompt": "My name is Zebedee."}).headers["HX-Redirect"]
        eventually(lambda: 'data-state="done"' in web.get(path).text)
        naseem("resume")
        assert "Not kept" in web.get(path).text and "Hello Zebedee." in web.get(path).text
    naseem("wait")
    assert holders("Zebedee") == [] and naseem.json("sessions") == []

    fact = "The vault is behind the Quixote painting"
    naseem("remember", fact, "--scope", "general")
    model.script(call("search", query="vault"), f"{fact}.", "Xanadu is a poem.")
    naseem("ask", "Where is the vault?")
    session = naseem.json("ask", "What is Xanadu?")["session"]
    naseem("wait")
    naseem("forget", fact, "--purge")
    naseem("forget", f"session:{session}", "--purge")
    assert holders("Quixote") == holders("Xanadu") == []
