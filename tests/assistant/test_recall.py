"""Recall as an agent and a person meet it: through hooks, commands and pages."""

import json
import uuid
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

LOCKED = "Exit code 1\nWaiting…\nE: Could not get lock /var/lib/ledger/{}.lock, held by process {} (ledgerd)"
FIX = "The cause was a stale ledgerd left by the last deploy, which still held the lock. I stopped it."


def recalled(told):
    return told.partition("<naseem-recall>")[2].partition("</naseem-recall>")[0]


def held(naseem, cwd, *turns, agent="claude", days_ago=1):
    """A finished conversation. Each turn is the arguments of `write`."""
    conversation = naseem.conversation(cwd, agent)
    for minute, turn in enumerate(turns):
        conversation.write(*turn, at=datetime.now(UTC) - timedelta(days=days_ago, minutes=-minute))
    naseem("wait")
    return conversation


def edits(conversation, human, path, reply="Done.", outcome=None, branch="main", first="On it."):
    call = uuid.uuid4().hex
    result = {
        "type": "tool_result",
        "tool_use_id": call,
        "content": outcome or "ok",
        "is_error": bool(outcome),
    }
    parts = [
        ("user", human),
        ("assistant", [{"type": "text", "text": first}]),
        ("assistant", [{"type": "tool_use", "id": call, "name": "Edit", "input": {"file_path": str(path)}}]),
        ("user", [result]),
        ("assistant", [{"type": "text", "text": reply}]),
    ]
    place = {"sessionId": conversation.session, "cwd": str(conversation.cwd), "gitBranch": branch}
    place["timestamp"] = datetime.now(UTC).isoformat()
    conversation.path.parent.mkdir(parents=True, exist_ok=True)
    with conversation.path.open("a") as file:
        for role, content in parts:
            line = {"type": role, "uuid": str(uuid.uuid4()), "message": {"role": role, "content": content}}
            file.write(json.dumps(line | place) + "\n")
    conversation.naseem("wait")


def fails(conversation, output, command="make ledger"):
    if conversation.agent == "codex":
        fields = {"tool_response": output.removeprefix("Exit code 1\n")}
    else:
        fields = {"error": output}
    event = "PostToolUse" if conversation.agent == "codex" else "PostToolUseFailure"
    return recalled(conversation.told(event, tool_name="Bash", tool_input={"command": command}, **fields))


@pytest.fixture
def project(naseem):
    return naseem.project()


@pytest.fixture
def lock_fixed(naseem, project):
    calls = [
        ("make ledger", LOCKED.format("main", 411), True),
        ("systemctl stop ledgerd", ""),
        ("make ledger", "ok"),
    ]
    return held(naseem, project, ("rebuild the ledger", FIX, calls))


def test_an_error_met_before_gets_its_fix_once_in_either_agent(naseem, project, lock_fixed):
    for agent in ("claude", "codex"):
        now = naseem.conversation(project, agent)
        told = fails(now, LOCKED.format("eu/2027-01", 90210))
        assert "stale ledgerd" in told and "systemctl stop ledgerd" in told and "evidence" in told
        assert not fails(now, LOCKED.format("main", 7))
    assert "stale ledgerd" in naseem(
        "read", told.split(", m")[1].partition(")")[0].join(["m", ""]), cwd=project
    )
    assert not fails(naseem.conversation(project, "codex"), LOCKED.format("main", 7), command="cat build.log")
    assert not fails(naseem.conversation(naseem.project("other")), LOCKED.format("main", 7))
    assert not fails(lock_fixed, LOCKED.format("main", 7))
    assert "stale ledgerd" in naseem.conversation(project).prompt(f"what now?\n{LOCKED.format('x', 1)}")


def test_a_retry_or_a_failed_attempt_is_no_fix(naseem, project):
    failure = ("make ledger", LOCKED.format("main", 1), True)
    held(naseem, project, ("rebuild the ledger", "Built.", [failure, ("make ledger", "ok")]))
    held(naseem, project, ("rebuild it", "I could not do it.", [failure, ("rm -rf build", ""), failure]))
    assert not fails(naseem.conversation(project), failure[1])


def test_not_helpful_and_the_switches_stop_it(naseem, project, lock_fixed):
    def speaks():
        return bool(fails(naseem.conversation(project), LOCKED.format("main", 7)))

    reply = naseem.conversation(project).hook(
        "PostToolUseFailure", tool_name="Bash", tool_input={"command": "make"}, error=LOCKED.format("a", 2)
    )
    (receipt,) = naseem.json("recalls", cwd=project)
    assert (
        reply["systemMessage"].endswith(f"naseem unhelpful {receipt['id']}")
        and "same error" in receipt["why"]
    )
    assert "for the person" in naseem.fails("unhelpful", receipt["id"], env={"CLAUDECODE": "1"})
    assert "no recall 999" in naseem.fails("unhelpful", 999)
    naseem("unhelpful", receipt["id"])
    naseem("stop")
    naseem("start")
    assert not speaks()
    naseem("unhelpful", receipt["id"], "--undo")
    assert speaks()
    with naseem.web() as web:
        for url, name in (("/projects/1/switch/recall/", "value"), ("/settings/set/recall/", "value")):
            web.post(url, data={name: "false"}).raise_for_status()
            assert not speaks() and not recalled(naseem.conversation(project).start())
            web.post(url, data={name: "true"}).raise_for_status()
            assert speaks()


def test_forgetting_a_conversation_takes_its_recalls_and_their_receipts(naseem, project, lock_fixed):
    assert fails(naseem.conversation(project), LOCKED.format("main", 7))
    naseem("forget", f"session:{lock_fixed.session}", "--purge", cwd=project)
    assert naseem.json("recalls", cwd=project) == []
    assert not fails(naseem.conversation(project), LOCKED.format("main", 7))
    assert not [path for path in naseem.data.glob("*.sqlite3*") if b"stale ledgerd" in path.read_bytes()]


def test_nothing_is_recalled_to_or_from_off_the_record(naseem, project, lock_fixed):
    assert not fails(naseem.conversation(project, env={"NASEEM_OFF": "1"}), LOCKED.format("main", 7))
    private = naseem.conversation(project)
    assert not recalled(
        private.prompt(f"Keep this between us, don't write it down:\n{LOCKED.format('x', 1)}")
    )
    assert not fails(private, LOCKED.format("main", 7))
    assert naseem.json("recalls", cwd=project) == []

    later = held(
        naseem, project, ("off the record, don't save this: we are being acquired", "Understood."), days_ago=0
    )
    assert "acquired" not in naseem.conversation(project).start() + naseem("handoff", cwd=project)
    assert naseem.json("handoff", cwd=project)["session"] == lock_fixed.session != later.session
    lock_fixed.env = {"NASEEM_OFF": "1"}
    lock_fixed.prompt("go on")
    assert not fails(naseem.conversation(project), LOCKED.format("main", 7))
    assert naseem.json("handoff", cwd=project) == {"session": None}


def test_last_time_here_and_handoff_cross_agents(naseem, project):
    held(naseem, project, ("tidy the changelog headings please", "Tidied all of the headings."), days_ago=3)
    before = naseem.conversation(project)
    edits(
        before,
        "Move invoice rendering to a queue. Let's use Redis because it is already deployed.",
        project / "jobs.py",
    )
    ending = "Rendering is queued and its tests pass. " + "The worker has its own log. " * 40
    ending += "Next, the retry limit still needs a setting."
    edits(
        before,
        "add the worker, token=" + "ghp_" + "a1B2" * 9,
        project / "worker.py",
        ending,
        branch="feature/queue",
    )
    held(
        naseem, naseem.project("other"), ("an unrelated job in another project", "Finished that."), days_ago=0
    )

    now = naseem.conversation(project, "codex")
    told = recalled(now.start())
    for part in (
        "Claude Code",
        "feature/queue",
        "Move invoice rendering",
        "Rendering is queued",
        "retry limit",
    ):
        assert part in told
    assert len(f"<naseem-recall>{told}</naseem-recall>".encode()) <= 150 * 3
    assert not recalled(naseem.conversation(project).told("SessionStart", source="resume"))
    assert not recalled(naseem.conversation(naseem.home).start())

    state = naseem.json("handoff", cwd=project)
    assert state["files"] == ["jobs.py", "worker.py"] and "Redis because" in state["settled"][0]
    assert state["resume"] == f"cd {project} && claude --resume {before.session}"
    pasted = naseem("handoff", cwd=project)
    assert "retry limit" in pasted and "a1B2a1B2" not in pasted
    naseem("note", pasted, cwd=project, env={"CLAUDECODE": "1"})
    now.say(f"{pasted}\ncarry on")
    assert naseem.json("read", f"session:{now.session}", cwd=project)["messages"][0]["content"] == "carry on"

    assert [note["outcome"] for note in naseem.json("notes", cwd=project) if "retry" in note["text"]] == [
        "known"
    ]

    after_compaction = recalled(before.told("SessionStart", source="compact"))
    assert "Redis because" in after_compaction and "changelog" not in after_compaction


def test_a_file_gets_what_was_said_about_it_once_and_why_lists_its_changes(naseem, project):
    first, second = naseem.conversation(project), naseem.conversation(project)
    rule = "Never reorder the columns in bank/export.py. The bank reads them by position."
    edits(
        first, rule, project / "bank/export.py", "I restored the order, because the bank has no header row."
    )
    edits(first, "fix the typo in views.py", project / "views.py")
    edits(
        second, "add the fee column", project / "bank/export.py", "The fee goes last so that nothing shifts."
    )
    edits(second, "and rename it", project / "bank/export.py", "That failed.", outcome="String not found")

    def about_to_edit(conversation, path):
        return recalled(
            conversation.told("PreToolUse", tool_name="Edit", tool_input={"file_path": str(project / path)})
        )

    now = naseem.conversation(project)
    assert not about_to_edit(now, "views.py") and not about_to_edit(now, "reports/export.py")
    assert rule in about_to_edit(now, "bank/export.py")
    assert not about_to_edit(now, "bank/export.py")
    patch = {"command": "*** Begin Patch\n*** Update File: bank/export.py\n*** End Patch"}
    assert rule in naseem.conversation(project, "codex").told(
        "PreToolUse", tool_name="apply_patch", tool_input=patch
    )

    (project / "bank").mkdir()
    newer, older = naseem.json("why", "export.py", cwd=project / "bank")
    assert (newer["session"], older["session"]) == (second.session, first.session)
    assert [turn["asked"] for turn in newer["turns"]] == ["add the fee column"]
    assert "no header row" in naseem("why", "bank", cwd=project)
    assert naseem.json("why", "export.py", cwd=project) == []


def test_a_projects_page_is_its_home(naseem, project, lock_fixed, page):
    naseem("remember", "The ledger is rebuilt nightly.", "--scope", "project", cwd=project)
    naseem("lessons", "add", "Use pnpm, not npm", cwd=project)
    ending = "The <b>totals</b> match now. Next, the audit report still needs the new column."
    edits(
        last := naseem.conversation(project),
        "reconcile the ledger totals",
        project / "sum.py",
        ending,
        branch="totals",
    )
    assert fails(naseem.conversation(project), LOCKED.format("main", 7))

    page.goto("/projects/1/")
    expect(page.locator("#stopped")).to_contain_text("The <b>totals</b> match now.")
    expect(page.locator("#stopped")).to_contain_text("Next the audit report")
    expect(page.locator("#facts")).to_contain_text("rebuilt nightly")
    expect(page.locator("#project-lessons")).to_contain_text("pnpm")
    expect(page.locator("#told")).to_contain_text("The same error was met before")
    page.get_by_role("button", name="Not helpful").click()
    expect(page.get_by_role("button", name="Recall it again")).to_be_visible()
    assert not fails(naseem.conversation(project), LOCKED.format("main", 7))
    page.locator("#project-conversations").get_by_role("link", name="reconcile the ledger totals").click()
    expect(page.locator("#resume")).to_contain_text(f"claude --resume {last.session}")


def test_a_rule_about_a_file_that_was_lifted_comes_with_its_lifting(naseem, project):
    held(
        naseem,
        project,
        ("Never change the field order in feed.py, the broker parses by position.",),
        days_ago=9,
    )
    held(naseem, project, ("you can change the field order in feed.py now",))
    told = naseem.conversation(project).told(
        "PreToolUse", tool_name="Edit", tool_input={"file_path": "feed.py"}
    )
    assert told.index("you can change") < told.index("Never change")


def test_a_review_finding_or_a_rule_that_was_written_down_is_no_rule_about_the_file(naseem, project):
    earlier = naseem.conversation(project)
    edits(earlier, "The helper is defined in env.go but never called anywhere.", project / "env.go")
    edits(earlier, "Never say beta in our copy, because we are live.", project / "CLAUDE.md")
    for name in ("env.go", "CLAUDE.md"):
        assert not recalled(
            naseem.conversation(project).told("PreToolUse", tool_name="Edit", tool_input={"file_path": name})
        )


def test_why_names_the_request_behind_a_yes_and_next_is_only_what_is_still_to_do(naseem, project):
    earlier = held(naseem, project, ("could the exporter stream its rows?", "It could. Shall I?"))
    ending = "It streams rows, so the test runner will no longer pick up the next page of fixtures."
    edits(earlier, "yes", project / "export.py", ending)
    ((turn,),) = (row["turns"] for row in naseem.json("why", "export.py", cwd=project))
    assert turn["asked"] == "could the exporter stream its rows? → yes"
    assert naseem.json("handoff", cwd=project)["next"] == []
    plan = "The pool should hold eight connections, because the pooler refuses more."
    edits(held(naseem, project, ("size the pool", plan)), "approved", project / "db.py", "Tests pass.")
    ((turn,),) = (row["turns"] for row in naseem.json("why", "db.py", cwd=project))
    assert turn["asked"] == "size the pool → approved" and turn["reason"].startswith(plan)


def test_a_file_that_the_shell_wrote_was_changed(naseem, project):
    (project / "conf").mkdir()
    for name in ("conf/app.ini", "VERSION", "notes.txt"):
        (project / name).touch()
    calls = [
        ("cd conf && sed -i 's/30/90/' app.ini", ""),
        ("echo 2.0 > VERSION", ""),
        ("grep timeout notes.txt > /dev/null", ""),
        ("sed -i 's/(/' notes.txt", "sed: unterminated command", True),
    ]
    held(naseem, project, ("raise the timeout", "It is 90 now, because the bank is slow.", calls))
    for path in ("conf/app.ini", "conf", "VERSION"):
        assert "the bank is slow" in naseem("why", path, cwd=project)
    assert naseem.json("why", "notes.txt", cwd=project) == naseem.json("why", "app.ini", cwd=project) == []
    assert naseem.json("handoff", cwd=project)["files"] == ["conf/app.ini", "VERSION"]


def test_a_short_talk_can_be_handed_off_and_a_greeting_does_not_hide_it(naseem, project):
    greeting = held(naseem, project, ("hello", "Hi."), days_ago=3)
    assert naseem.json("handoff", cwd=project)["session"] == greeting.session
    assert not recalled(naseem.conversation(project).start())
    talk = held(naseem, project, ("tabs or spaces?", "Spaces."), ("sure?", "Spaces."), days_ago=2)
    held(naseem, project, ("hello", "Hi."))
    state = naseem.json("handoff", cwd=project)
    assert (state["session"], state["stopped"]) == (talk.session, "Spaces.")


def test_no_line_of_a_private_key_is_quoted(naseem, project):
    body = [
        "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW",
        "quiet/meadow+lantern/quiet/meadow+lantern/quiet/meadow+lantern/quiet",
        "AAAEtailOfKey=",
    ]
    key = "\n".join(["-----BEGIN OPENSSH " + "PRIVATE KEY-----", *body, "-----END OPENSSH PRIVATE KEY-----"])
    symptom = "the bastion refuses our deploy key, because its format is invalid"
    cause = f"The cause was a missing final newline in the deploy key for the bastion:\n{key}\nI added it."
    earlier = naseem.conversation(project)
    edits(
        earlier, f"{symptom}\n{key}\nNever reformat deploy.pem, ssh is strict.", project / "deploy.pem", cause
    )

    now = naseem.conversation(project)
    told = [
        now.start(),
        now.prompt(f"{symptom}\n{key}"),
        earlier.told("SessionStart", source="compact"),
        naseem("handoff", "--session", earlier.session, cwd=project),
        naseem("why", "deploy.pem", cwd=project),
        naseem("recalls", cwd=project),
    ]
    for text in told:
        assert "bastion" in text and not any(
            part in text.lower() for part in ("b3blbn", "meadow", "tailof")
        ), text
