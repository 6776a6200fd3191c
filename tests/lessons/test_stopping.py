"""What Stop refuses is written down, shown first, and agreed to by the person."""

import sqlite3
import subprocess
import tarfile
from contextlib import closing
from pathlib import Path

from tests.lessons.agent import about_to_run

MARK = "(Stop the agent first.)"


def is_denied(conversation, command, tool="Bash"):
    return about_to_run(conversation, command, tool).get("permissionDecision") == "deny"


def git(folder, *words):
    subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@a.test", *words], cwd=folder, check=True)


def test_the_rule_is_printed_tried_changed_and_refused_when_there_is_none(naseem):
    shop = naseem.project("shop")
    claude = naseem.conversation(shop)
    claude.say("Set it up.", calls=[("npm ci", "ok"), ("pnpm build", "ok"), ("ls", "ok")])
    naseem("lessons", "add", "Use pnpm, not npm", cwd=shop)
    naseem("lessons", "add", "Never skip `pytest`.", cwd=shop)
    pnpm, tests = (each["id"] for each in naseem.json("lessons", cwd=shop))

    assert "--deny" in naseem.fails("lessons", "stop", tests)
    assert "not one command" in naseem.fails("lessons", "stop", tests, "--deny", "a && b")
    shown = naseem.json("lessons", "stop", pnpm, "--try", "env -i npm i", "--try", "echo npm", cwd=shop)
    assert shown["tried"] == {"env -i npm i": "deny", "echo npm": "allow"} and not is_denied(claude, "npm i")
    assert [shown["examples"][each]["lines"] for each in ("deny", "allow")] == [["npm ci"], ["pnpm build"]]

    assert "deny `npm`; allow `pnpm`, `npm view`" in naseem("lessons", "stop", pnpm, "--allow", "npm view")
    naseem("lessons", "stop", tests, "--deny", "git commit --no-verify", "--deny-edits", "pytest.ini")
    assert all(is_denied(claude, "npm i", tool) for tool in ("Bash", "Monitor", "PowerShell"))
    assert is_denied(claude, "git commit -m x --no-verify") and is_denied(claude, "echo > pytest.ini")
    assert not any(is_denied(claude, line) for line in ("npm view zod", "pytest", "cat pytest.ini"))

    file = shop / "naseem/lessons.md"
    file.write_text(file.read_text().replace("`npm view`.)", "`npm view`.) Yarn is fine too."))
    assert is_denied(claude, "npm i")
    file.write_text(file.read_text().replace("deny `npm`", "dney `npm`"))
    assert not is_denied(claude, "npm i") and "“dney” is no part of a rule" in naseem("lessons", cwd=shop)


def test_a_lesson_is_there_once_with_or_without_the_mark(naseem):
    shop = naseem.project("shop")
    naseem("lessons", "add", "Never force-push.", cwd=shop)
    naseem("lessons", "add", f"never force-push\u00a0{MARK}", cwd=shop)
    assert "Already known" in naseem("lessons", "add", "Never force-push.", cwd=shop)
    assert "name no command" in naseem.fails("lessons", "add", f"Be careful. {MARK}", cwd=shop)
    agent = {"CLAUDECODE": "1"}
    assert "for the person" in naseem.fails("lessons", "add", f"Never run make {MARK}", cwd=shop, env=agent)
    file = shop / "naseem/lessons.md"
    file.write_text(f"{file.read_text()}- Never force-push.\n")
    (lesson,) = naseem.json("lessons", cwd=shop)
    assert lesson["stop"] and lesson["rule"] == "deny `git push --force`"
    naseem("lessons", "stop", lesson["id"], "--off")
    assert file.read_text() == "# Lessons\n\n- Never force-push.\n"


def test_a_rule_that_comes_with_a_repository_waits_for_the_person(naseem):
    theirs, ours = naseem.project("theirs"), naseem.root / "ours"
    (theirs / "naseem").mkdir()
    (theirs / "naseem/lessons.md").write_text(f"- Never run `git status`. {MARK}\n")
    git(theirs, "add", "-A")
    git(theirs, "commit", "-qm", "Lessons")
    git(naseem.root, "clone", "-q", theirs, ours)
    claude = naseem.conversation(ours)
    assert not is_denied(claude, "git status")
    (lesson,) = naseem.json("lessons", cwd=ours)
    assert not lesson["stop"] and "came with the repository" in lesson["why_off"]
    naseem("lessons", "stop", lesson["id"])
    assert is_denied(claude, "git status")

    git(ours, "checkout", "-q", ".")
    (theirs / "naseem/lessons.md").write_text(
        "- Never run `git status`. (Stop the agent first: deny `git`.)\n"
    )
    git(theirs, "commit", "-qam", "More")
    git(ours, "pull", "-q")
    assert not is_denied(claude, "git log")

    with (ours / "naseem/lessons.md").open("a") as file:
        file.write(f"- Never run `make nuke`. {MARK}\n")
    naseem("wait")
    assert is_denied(claude, "make nuke")
    git(ours, "commit", "-qam", "Mine")
    naseem("stop")
    naseem("start")
    assert is_denied(claude, "make nuke") and not is_denied(claude, "git log")


def test_lessons_that_stopped_in_0_1_0_go_on_stopping_unless_read_backwards(naseem):
    with tarfile.open(Path(__file__).parents[1] / "released/0.1.0.tar.gz") as archive:
        archive.extractall(naseem.root, filter="data")
    shop = naseem.root / "bookshop"
    with closing(sqlite3.connect(naseem.data / "naseem.sqlite3")) as database, database:
        database.execute("UPDATE memory_project SET path = ? WHERE path LIKE '%/bookshop'", [str(shop)])
    (naseem.data / "lessons.md").write_text(
        f"- Never skip `pytest`. {MARK}\n- Lint before committing {MARK}\n"
    )
    (shop / "naseem/lessons.md").write_text(f"- Use pnpm, not npm. {MARK}\n")
    git(shop, "init", "-q")
    git(shop, "add", "-A")
    git(shop, "commit", "-qm", "Lessons")
    naseem("wait")

    claude = naseem.conversation(shop)
    assert all(is_denied(claude, line) for line in ("n'p'm i", 'bash -c "ls;/bin/npm i"', "x=$(npm bin)"))
    assert is_denied(claude, "npm i") and is_denied(claude, "git commit") and not is_denied(claude, "pytest")
    assert "(Stop the agent first: pause `git commit`.)" in naseem.read("lessons.md")
    assert [each["stop"] for each in naseem.json("lessons", cwd=shop) if each["rule"] is not None] == [
        False,
        True,
        True,
    ]
    assert "Stop is off" in naseem("lessons", cwd=shop)


def test_an_agent_that_takes_the_step_is_not_paused_for_it(naseem):
    shop = naseem.project("shop")
    naseem("lessons", "add", f"Run `make db` before `pytest`. {MARK}", cwd=shop)
    assert is_denied(naseem.conversation(shop), "pytest")
    assert not is_denied(naseem.conversation(shop), "make db && pytest")
    claude = naseem.conversation(shop)
    assert not is_denied(claude, "make db") and not is_denied(claude, "pytest")


def test_the_examples_pause_once_a_conversation_and_not_after_the_step(naseem):
    shop = naseem.project("shop")
    naseem.conversation(shop).say("Test it.", calls=[("make db", "ok"), ("pytest a", "ok")])
    naseem.conversation(shop).say("Again.", calls=[("pytest b", "ok"), ("pytest c", "ok")])
    naseem("lessons", "add", "Run `make db` before `pytest`.", cwd=shop)
    (lesson,) = naseem.json("lessons", cwd=shop)
    examples = naseem.json("lessons", "stop", lesson["id"], "--dry-run", cwd=shop)["examples"]
    assert (examples["pause"]["lines"], examples["allow"]["lines"]) == (
        ["pytest b"],
        ["pytest c", "pytest a"],
    )


def test_a_ban_can_be_lifted_by_a_step_and_the_old_id_still_finds_its_lesson(naseem):
    shop = naseem.project("shop")
    naseem("lessons", "add", "Look at the plan first.", cwd=shop)
    naseem("lessons", "add", f"Run `make` with `ARCH=arm` set. {MARK}", cwd=shop)
    plan = naseem.json("lessons", cwd=shop)[0]["id"]
    naseem("lessons", "stop", plan, "--deny", "tofu apply")
    assert "allow after `tofu plan`" in naseem("lessons", "stop", plan, "--allow-after", "tofu plan")
    claude = naseem.conversation(shop)
    # A line that was refused never ran, so its step was not taken.
    assert all(is_denied(claude, line) for line in ("tofu apply; tofu plan", "tofu apply", "make"))
    assert not any(is_denied(claude, line) for line in ("tofu plan", "tofu apply", "export ARCH=arm", "make"))
    naseem("lessons", "stop", plan, "--off")
    assert not is_denied(naseem.conversation(shop), "tofu apply")


def test_switching_stop_prints_the_id_that_the_lesson_has_now(naseem):
    naseem("lessons", "add", "Use pnpm, not npm")
    (first,) = naseem.json("lessons")
    for options in ((), ("--off",)):
        assert naseem.json("lessons", "stop", first["id"], *options)["id"] == naseem.json("lessons")[0]["id"]
