"""Each real client as people use it: typed to, in a terminal."""

import pytest

from tests_real.clients import story
from tests_real.clients.clients import Claude, Codex
from tests_real.clients.story import ASK, CORRECTION, FACT, FINDING, STOPPED

# These are the agent's words, and would be filed if they passed as the person's.
SUMMARY = "So far the ledger was discussed. My name is Robert Vance."
PLAN = "# Plan\n\n- We always deploy with Capistrano.\n- Never use tabs in this project."


def all_that_is_kept(client):
    naseem = client.naseem
    return naseem.context(client.project) + naseem("inbox") + naseem("notes", cwd=client.project)


def test_asking_noting_filing_and_a_compaction(client):
    story.prepare(client)
    terminal = client.open_terminal()
    prompts = [CORRECTION, "My name is Dana.", "carry on"]

    first, after_note, after_context = terminal.ask(
        prompts[0], client.tool("note", text=FINDING, scope="project"), client.tool("context")
    )
    assert first.count(FACT) == 1 and ASK in first
    assert "Noted." in after_note and after_context.count(FACT) == 2

    terminal.ask(prompts[1], client.shell("seq -s , 300"))
    terminal.compact(SUMMARY)
    after_compaction, after_ban = terminal.ask(prompts[2], client.shell("touch forbidden.txt"))
    assert SUMMARY in after_compaction and FACT in after_compaction
    assert STOPPED in after_ban

    terminal.until(lambda: "Reply number 3" in str(story.conversations(client)))
    [messages] = story.conversations(client)
    assert story.typed_in(messages) == prompts
    kept = all_that_is_kept(client)
    assert "Name: Dana" in kept and FINDING in client.naseem.context(client.project) and "Vance" not in kept


@pytest.mark.parametrize("client", [Claude, Codex], ids=lambda kind: kind.name, indirect=True)
def test_plan_mode(client):
    story.prepare(client)
    terminal = client.open_terminal()
    terminal.enter("/plan", lambda: terminal.shows(client.in_plan_mode))

    # While it plans, Claude Code asks before `note` whatever was allowed, so it is not invited to.
    noting = [client.tool("note", text=FINDING, scope="project")] * (client.name == "codex")
    ending = terminal.script(*noting, *client.plan(PLAN))
    terminal.send(CORRECTION)
    terminal.choose(client.clear_and_implement)
    terminal.wait_for(ending)

    first, *_, implementing = (request.text for request in client.model.heard)
    assert first.count(FACT) == 1 and (ASK in first) == bool(noting)
    assert "Capistrano" in implementing
    assert implementing.count(FACT) == 1 and ASK not in implementing

    terminal.until(lambda: ending in str(story.conversations(client)))
    assert sorted(map(story.typed_in, story.conversations(client))) == [[], [CORRECTION]]
    kept = all_that_is_kept(client)
    assert (FINDING in client.naseem.context(client.project)) == bool(noting)
    assert "Capistrano" not in kept and "tabs" not in kept
