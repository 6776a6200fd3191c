"""Each real client, asked for one turn at a time."""

import os
import signal

from tests.harness import COMMAND
from tests_real.clients import story
from tests_real.clients.story import CORRECTION, FACT, FAILING, FINDING, RECALLED, STOPPED


def test_the_whole_loop(client):
    project = client.project
    story.prepare(client)

    first, after_ban, after_failure, after_allowing, after_note = client.ask(
        CORRECTION,
        client.shell("touch forbidden.txt"),
        client.shell(FAILING),
        client.shell(f"{COMMAND} connect --allow-tools"),
        client.tool("note", text=FINDING, scope="project"),
    )

    assert first.count(FACT) == 1
    assert story.skills_offered(first) == [1, 1]
    assert STOPPED in after_ban and not (project / "forbidden.txt").exists()
    assert RECALLED in after_failure and RECALLED not in after_ban
    assert client.has_sandbox or "is for the person, not an agent" in after_allowing
    assert "Noted." in after_note

    [messages] = story.conversations(client)
    assert story.typed_in(messages) == [CORRECTION]
    assert messages[-1]["content"] == "That is everything."
    assert any("(failed)" in each["content"] and "LedgerLockError" in each["content"] for each in messages)
    assert FINDING in (project / "naseem/memory.md").read_text()


def test_off_the_record_nothing_is_kept(client):
    story.prepare(client)
    client.env["NASEEM_OFF"] = "1"

    _, after_note = client.ask("My name is Dana.", client.tool("note", text=FINDING))

    assert "off the record" in after_note
    assert story.conversations(client) == []
    assert not any(text in client.naseem.context(client.project) for text in ("Dana", FINDING))


def test_the_client_works_whatever_becomes_of_naseem(client):
    naseem = client.naseem

    def first_request():
        first, after = client.ask("add it up", client.shell("expr 4000 + 242"))
        assert "4242" in after
        return first

    story.prepare(client)
    naseem.kill()
    first_request()
    assert len(story.conversations(client)) == 1

    frozen = naseem.json("status")["pid"]
    os.kill(frozen, signal.SIGSTOP)
    del client.env["NASEEM_HOOK_SECONDS"]
    try:
        assert FACT not in first_request()
    finally:
        naseem.kill()

    wired = {path: path.read_text() for path in client.wired_files() if COMMAND in path.read_text()}
    assert wired
    for path, text in wired.items():
        path.write_text(text.replace(COMMAND, "/uninstalled/naseem"))
    assert FACT not in first_request()
    for path in wired:
        path.write_text(path.read_text().replace("/uninstalled/naseem", COMMAND))

    naseem("disconnect")
    alone = first_request()
    assert FACT not in alone and story.skills_offered(alone) == [0, 0]
    assert not any(COMMAND in path.read_text() for path in client.wired_files())
