import random
import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from assistant.first_minute.offering import MESSAGES_IN_DAEMON
from memory.filing.rule_files import rules_in
from tests import fake_secrets

LONG_AGO = datetime(2026, 3, 1, tzinfo=UTC)
DENIED = "The user doesn't want to proceed with this tool use. The tool use was rejected."


def earlier(naseem, folder, *prompts, day=0, agent="claude", calls=()):
    conversation = naseem.conversation(folder, agent)
    for minute, prompt in enumerate(prompts):
        conversation.write(prompt, calls=calls, at=LONG_AGO + timedelta(days=day, minutes=minute))
    return conversation


def inbox(naseem):
    naseem("ingest")
    naseem("wait")
    return naseem.json("inbox")


def about(proposals, words):
    return [each for each in proposals if words in each["summary"]]


def test_the_first_minute_in_the_browser(naseem, page):
    app = naseem.project()
    for day in range(4):
        agent = "codex" if day % 2 else "claude"
        earlier(naseem, app, "Run the tests.", "We always use pnpm here, never npm.", day=day, agent=agent)
    earlier(naseem, app, "My name is Dana. Why does the build fail?", day=5)
    earlier(naseem, app, "Remember that the request timeout is 30 seconds.", day=6)
    earlier(naseem, app, "Remember that the request timeout is 60 seconds.", day=7)
    for day in (8, 9):
        earlier(naseem, app, "Ship it.", day=day, calls=[("git push --force", DENIED, True)])
        calls = [("python tool.py", "bash: python: command not found", True), ("python3 tool.py", "done")]
        earlier(naseem, app, "Start the tool.", day=day, calls=calls)
    rules = app / "CLAUDE.md"
    rules.write_text("# CLAUDE.md\n\n## Style\n\n- Wrap lines at 100 characters.\n")

    # Nobody runs anything: the daemon notices the transcripts, and the offers appear.
    page.goto("/inbox/")
    rows = page.locator("#proposals .row")
    expect(rows).to_have_count(6)
    expect(rows.first).to_contain_text("You told your agents this four times. Keep it?")
    expect(rows.first.locator("blockquote").first).to_contain_text("We always use pnpm here")
    expect(rows.filter(has_text="git push --force")).to_contain_text("stopped an agent from doing this twice")
    expect(rows.filter(has_text="python3")).to_contain_text("work around this twice")
    assert naseem.json("changes") == []

    page.get_by_role("button", name="Approve all").click()
    expect(page.get_by_role("button", name="Apply")).to_contain_text("approved")
    rows.filter(has_text="git push").get_by_role("button", name="Skip").click()
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("5 applied, 1 skipped.")).to_be_visible()
    told = naseem.context(app)
    assert all(words in told for words in ("pnpm", "Name: Dana", "60 seconds"))
    assert "100 characters" in (app / "naseem" / "memory.md").read_text()
    assert "30 seconds" not in told and "pnpm" not in naseem.context()
    assert "python3" in (app / "naseem" / "lessons.md").read_text()
    assert rules.read_text() == "# CLAUDE.md\n\n## Style\n\n- Wrap lines at 100 characters.\n"

    page.get_by_role("button", name="Look through my history").click()
    expect(page.get_by_text("Nothing new was found.")).to_be_visible()


def test_twenty_at_most_with_repeats_first_and_room_for_the_name(naseem):
    app = naseem.project()
    things = """invoices refunds exports uploads avatars reports webhooks coupons carts orders reviews tags
        badges drafts themes fonts locales quotas audits alerts backups imports""".split()  # noqa: SIM905
    rules = [f"Remember that {thing} live in their own schema." for thing in things]
    for day, said in enumerate((rules, rules, rules[7:8])):
        earlier(naseem, app, *said, day=day)
    earlier(naseem, app, "My name is Dana.", day=4)
    found = inbox(naseem)
    assert len(found) == 20 and "Coupons" in found[0]["summary"] and "Dana" in found[-1]["summary"]
    naseem("skip", *(each["id"] for each in found))
    earlier(naseem, app, *["Go on."] * 30, day=5)
    assert inbox(naseem) == []
    assert len(naseem.json("first-minute")) == 3


def test_a_larger_history_is_looked_through_by_another_process(naseem, monkeypatch):
    monkeypatch.setattr("assistant.first_minute.scan.scan", lambda _: pytest.fail("The daemon did the work."))
    earlier(naseem, naseem.project(), "My name is Dana.", *["Go on."] * (MESSAGES_IN_DAEMON // 2))
    assert about(inbox(naseem), "Dana")


def test_what_is_known_purged_private_or_live_is_not_offered(naseem):
    app, private = naseem.project(), naseem.project("private")
    naseem("remember", "Deploys go out on Tuesdays.", "--scope", "project", cwd=app)
    naseem("remember", "My name is Dana.")
    naseem("remember", "The vendor is Acme.", "--scope", "project", cwd=app)
    (hit,) = naseem.json("search", "vendor", "--in", "memory", cwd=app)["hits"]
    naseem("forget", hit["id"], "--purge", cwd=app)
    secret = fake_secrets.shaped_secrets(random.Random(1))[0][1]
    said = ["Deploys go out on Tuesdays.", "the vendor is Acme.", f"our deploy token is {secret}"]
    earlier(naseem, app, *(f"Remember: {each}" for each in said), "My name is Robin.")
    earlier(naseem, private, "Remember that payroll runs on the 25th.")
    (private / "AGENTS.md").write_text("- Salaries are stored in cents.\n")
    earlier(naseem, app, "Remember that the staging host is called birch.", day=1)
    second = earlier(naseem, app, "Remember that invoices are numbered by year.", day=2)
    found = inbox(naseem)
    assert len(found) == 4 and all(about(found, w) for w in ("Payroll", "Salaries", "birch", "Invoices"))

    with naseem.web() as web:
        pk = re.search(r'/projects/(\d+)/" title="[^"]*private"', web.get("/inbox/").text)[1]
        web.post(f"/projects/{pk}/switch/keep_history/", data={"value": "false"})
    assert len(inbox(naseem)) == 2
    naseem("forget", f"session:{second.session}")
    (left,) = inbox(naseem)
    assert "birch" in left["summary"]


def test_importing_the_agents_own_files(naseem):
    app = naseem.project("my_app")
    naseem("status", cwd=app)
    memory = naseem.home / ".claude" / "projects" / re.sub(r"\W|_", "-", str(app)) / "memory"
    rules = "This file provides guidance to Claude Code.\n\n@docs/more.md\n\n1. My name is Mallory.\n"
    files = {
        naseem.home / ".claude" / "CLAUDE.md": "\ufeff- Keep answers short.\r\n- My laptop runs Fedora.\r\n",
        naseem.home / ".codex" / "AGENTS.md": "* Keep answers short.\n",
        app / "CLAUDE.md": rules + "2. Migrations are never edited by hand.\n",
        app / "AGENTS.md": "- Migrations are never edited by hand.\n",
        memory / "MEMORY.md": "# Index\n\n- [Database](database.md) — which one\n",
        memory / "database.md": "---\nname: db\ntype: project\n---\n\nTests hit a real Postgres.\n\n"
        "**Why:** mocks hid a bad migration.\n",
        memory / "who.md": "---\ntype: user\n---\nThe user's name is Dana.\n",
    }
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    (memory / "odd.md").write_bytes("- Café".encode("utf-16"))
    done = naseem.run("first-minute")
    assert "odd.md" in done.stderr and "UTF-8" in done.stderr
    found = naseem.json("inbox")
    assert len(found) == 4 and not about(found, "guidance") and not about(found, "database.md)")
    naseem("approve", *(each["id"] for each in found))

    project = (app / "naseem" / "memory.md").read_text()
    assert project.count("Migrations") == 1 and "real Postgres. **Why:** mocks" in project
    assert naseem.read("AGENT.md").count("Keep answers short") == 1 and "Fedora" in naseem.read("memory.md")
    assert "Name: Dana" in naseem.read("USER.md") and "Mallory" not in naseem.context()
    assert all(path.read_bytes() == text.encode() for path, text in files.items())
    assert naseem.json("first-minute") == []


def test_what_qualifies_a_rule_travels_with_it_and_its_own_agent_is_not_told_twice(naseem):
    app = naseem.project()
    naseem("status", cwd=app)
    (app / ".claude/rules").mkdir(parents=True)
    (app / ".claude/rules/api.md").write_text(
        '---\npaths:\n  - "api/**"\n---\n- Return problem+json errors.\n'
    )
    (app / "CLAUDE.md").write_text(
        "# Shop\n\n## Git\n\n**Never:**\n- Merge your own pull request\n\n## Forbidden\n\n### Data\n\n"
        "- Truncate tables on the\n  shared database\n\n## Layout\n\nHandlers stay thin.\n\n"
        "## Deploys\n\nWhat nobody is ever allowed to do\n\n- Ship on a Friday\n\n"
        "### ❌\n\n- Skip the canary\n"
    )
    naseem("approve", *(each["id"] for each in naseem.json("first-minute")))
    for_codex = naseem.conversation(app, "codex").start()
    for rule in (
        "Git: Never: Merge your own",
        "Forbidden: Data: Truncate",
        "For `api/**`: Return",
        "Layout: Handlers",
        "Deploys: What nobody is ever allowed to do: Ship on",
        "Deploys: Never: Skip the canary",
    ):
        assert rule in for_codex
    assert "Never: Merge" in naseem("search", "merge", "--in", "memory", cwd=app)
    assert "This project" not in naseem.conversation(app).start()


@pytest.mark.parametrize(
    "above", ["# Forbidden\n\n- ", "Never\n- ", "Things to avoid.\n\n- ", "**Never:**\n\n"]
)
def test_a_warning_above_a_rule_is_kept_however_it_is_written(tmp_path, above):
    (path := tmp_path / "CLAUDE.md").write_text(f"{above}Push straight to the stable branch\n")
    (rule,) = rules_in(path)
    assert rule.qualifiers and rule.words == "Push straight to the stable branch"
