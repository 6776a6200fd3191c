import shutil
from hashlib import sha256

import pytest

from tests.skills.samples import drop_in, enabled, put, skill_text, undo_last

SHIPPED = ["codebase-review", "keep-the-plan-current", "prove-it-works"]
AGENT = {"CLAUDECODE": "1"}


def test_agents_folders_follow_every_switch_undo_and_connection(naseem):
    claude, codex = naseem.home / ".claude/skills", naseem.home / ".agents/skills"
    theirs = put(claude / "codebase-review/SKILL.md", "The person's own.")
    (claude / "elsewhere").symlink_to(naseem.home)
    assert enabled(naseem) == dict.fromkeys(SHIPPED, False)
    assert "person" in naseem.fails("skills", "on", "prove-it-works", env=AGENT)
    assert "no skill" in naseem.fails("skills", "on", "../skills")

    naseem("skills", "on", "prove-it-works")
    assert "skill:prove-it-works" in naseem.conversation().start()
    naseem("connect", "claude")
    naseem("connect", "codex")
    assert "Prove it works" in (claude / "prove-it-works/SKILL.md").read_text()
    assert (codex / "prove-it-works/SKILL.md").exists()

    assert "Name clash" in naseem("skills", "on", "codebase-review")
    assert "Name clash" in naseem.run("doctor", check=False).stdout
    briefing = naseem.conversation().start()
    assert "skill:codebase-review" in briefing and "prove-it-works" not in briefing
    assert "skill:" not in naseem.conversation(agent="codex").start()

    naseem("skills", "off", "prove-it-works", "codebase-review", env=AGENT)
    assert not (codex / "prove-it-works").exists()
    assert (naseem.data / "skills/prove-it-works/SKILL.md").exists()
    assert "person" in undo_last(naseem, env=AGENT, check=False).stderr
    undo_last(naseem)
    assert (codex / "prove-it-works").exists()

    before = naseem.read("skills/prove-it-works/SKILL.md")
    naseem("skills", "delete", "prove-it-works")
    assert not (claude / "prove-it-works").is_symlink()
    naseem("stop")
    assert "prove-it-works" not in enabled(naseem)
    undo_last(naseem)
    assert (claude / "prove-it-works/SKILL.md").read_text() == before

    naseem("stop")
    naseem("disconnect")
    assert sorted(path.name for path in claude.iterdir()) == ["codebase-review", "elsewhere"]
    assert theirs.read_text() == "The person's own."
    assert not list(codex.glob("*"))


@pytest.mark.daemon
def test_a_prompt_gets_a_pointer_only_for_triggers_without_exclusions(naseem, tools):
    file = drop_in(naseem, "stage", "deploy staging, ship it", "production deploys, rolling back")
    put(file.parent / "references/hosts.md", "The staging host is kestrel.")
    drop_in(naseem, "rotate-keys")
    naseem("start")
    chat = naseem.conversation()
    chat.start()
    assert chat.prompt("deploy to staging") == ""
    assert "switched off" in tools(("read", {"id": "skill:stage"}))[0]

    naseem("skills", "on", "stage", "rotate-keys")
    for prompt in ("Please deploy the billing service to STAGING", "staging deployment, go", "ok, ship it!"):
        told = chat.prompt(prompt)
        assert "skill:stage" in told and "\n" not in told
    assert "skill:rotate-keys" in chat.prompt("time to rotate the keys")
    for prompt in (
        "deploy staging's config to production",
        "roll back the staging deploy",
        "don't deploy to staging yet",
        "when does the order ship",
        "what is this?\n```\ndeploy staging failed\n```",
    ):
        assert chat.prompt(prompt) == "", prompt

    listed, text, other, outside, found = tools(
        ("read", {"id": "skill:"}),
        ("read", {"id": "skill:stage"}),
        ("read", {"id": "skill:stage/references/hosts.md"}),
        ("read", {"id": "skill:stage/../../USER.md"}),
        ("search", {"query": "deploy staging"}),
    )
    assert "skill:rotate-keys" in listed and "prove-it-works" not in listed
    assert "1. Do it." in text and "references/hosts.md" in text
    assert other == "The staging host is kestrel."
    assert "has no file" in outside
    assert "skill:stage" in found

    put(file, "\ufeff" + skill_text("stage", extra="triggers:\n  - bake bread\n").replace("\n", "\r\n"))
    assert "skill:stage" in chat.prompt("bake some bread")
    put(file, skill_text("stage", extra="triggers: bake bread\ndisable-model-invocation: true\n"))
    assert chat.prompt("bake some bread") == ""
    shutil.rmtree(naseem.data / "skills/rotate-keys")
    assert chat.prompt("time to rotate the keys") == ""

    put(file, "café".encode("latin-1"))
    assert "not UTF-8" in naseem("skills")


def test_a_shipped_skill_follows_upgrades_until_it_is_edited_or_deleted(naseem):
    naseem("skills", "delete", "codebase-review")
    naseem("stop")
    folder, older = naseem.data / "skills", b"An older text.\n"
    shipped = naseem.read("skills/prove-it-works/SKILL.md")
    (folder / "prove-it-works/SKILL.md").write_bytes(older)
    (folder / "keep-the-plan-current/SKILL.md").write_text("My own text.\n")
    names = ("codebase-review", "keep-the-plan-current", "prove-it-works")
    (folder / ".shipped").write_text("".join(f"{name} {sha256(older).hexdigest()}\n" for name in names))
    naseem("start")
    assert naseem.read("skills/prove-it-works/SKILL.md") == shipped
    assert naseem.read("skills/keep-the-plan-current/SKILL.md") == "My own text.\n"
    assert not (folder / "codebase-review").exists()
