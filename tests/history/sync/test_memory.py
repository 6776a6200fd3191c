"""Two data folders and a bare repository."""

import random

from playwright.sync_api import expect

from tests.fake_secrets import password, shaped_secrets
from tests.history.sync.steps import edit, every_object, inbox, sync, write

FACTS = "# Memory\n\n- The timeout is 30 seconds\n- Deploys go out on Tuesdays\n- Lunch is at noon\n"


def test_edits_and_deletions_travel_and_a_conflict_waits_for_the_person(laptop, desktop, remote):
    write(laptop, "memory.md", FACTS)
    edit(laptop, "AGENT.md", "Name: Naseem", "Name: Nemo")
    write(laptop, "personas/critic.md", "- Tone: blunt\n")
    write(desktop, "memory.md", "\ufeff# Memory\r\n\r\n- The desk is by the window\r\n")
    sync(laptop, desktop, laptop)
    assert "Name: Nemo" in desktop.context()
    assert desktop.read("personas/critic.md") == "- Tone: blunt\n"
    assert not inbox(desktop)

    edit(laptop, "memory.md", "30 seconds", "60 seconds")
    edit(laptop, "memory.md", "- Lunch is at noon\n", "")
    (laptop.data / "personas/critic.md").unlink()
    edit(desktop, "memory.md", "30 seconds", "90 seconds")
    edit(desktop, "memory.md", "Tuesdays", "Thursdays")
    assert "1 conflict" in sync(laptop, desktop)
    sync(laptop, desktop)

    merged = ["- The timeout is 90 seconds", "- Deploys go out on Thursdays", "- The desk is by the window"]
    assert laptop.read("memory.md").splitlines()[2:] == merged
    assert (desktop.data / "memory.md").read_bytes().decode() == "\ufeff" + laptop.read("memory.md").replace(
        "\n", "\r\n"
    )
    assert not (desktop.data / "personas/critic.md").exists()
    before = laptop.git(remote, "log", "trunk"), laptop.json("changes"), desktop.json("changes")
    assert "Already in step" in sync(laptop, desktop)
    assert (laptop.git(remote, "log", "trunk"), laptop.json("changes"), desktop.json("changes")) == before

    # Both machines show the conflict, and settling it on one settles it on the other.
    question = "Use “The timeout is 60 seconds” in place of “The timeout is 90 seconds” in memory.md"
    assert list(inbox(laptop)) == list(inbox(desktop)) == [question]
    laptop("approve", inbox(laptop)[question])
    sync(laptop, desktop)
    assert "60 seconds" in desktop.context()
    assert not inbox(desktop)

    pulled = desktop.json("changes")[0]
    assert pulled["by"] == "sync"
    desktop("undo", pulled["id"])
    sync(desktop, laptop)
    assert "90 seconds" in laptop.context()


def test_no_secret_reaches_the_remote_and_no_placeholder_comes_back(laptop, desktop, remote):
    rng = random.Random(1)
    secrets = [secret for _, secret in shaped_secrets(rng) if "\n" not in secret]
    word, in_skill, in_settings = (password(rng) for _ in range(3))
    typed = "".join(f"- Use {secret}.\n" for secret in secrets) + f"- The db password is {word}\n"
    write(laptop, "memory.md", f"# Memory\n\n{typed}")
    write(laptop, f"personas/{secrets[6]}.md", "- Tone: careless\n")
    write(
        laptop,
        "skills/deploy/SKILL.md",
        f"---\nname: deploy\ndescription: Deploys.\n---\nAPI_KEY={in_skill}\n",
    )
    write(laptop, "config.toml", laptop.read("config.toml") + f"# {in_settings}\n")

    first = laptop.run("sync")
    assert f"Redacted {len(secrets) + 2} secrets" in first.stdout
    assert "2 github-token" in first.stdout
    sync(desktop)
    desktop("remember", "The office is in Lisbon", "--scope", "general")
    sync(desktop, laptop)

    assert typed in laptop.read("memory.md")
    assert "Lisbon" in laptop.read("memory.md")
    tokens = [path.read_text() for path in (laptop.data / "run").glob("*.token")]
    exposed = every_object(remote) + first.stdout + first.stderr + laptop.log() + desktop.read("memory.md")
    assert [secret for secret in (*secrets, word, in_skill, in_settings, *tokens) if secret in exposed] == []


def test_a_purged_entry_stays_gone(laptop, desktop, make_naseem, remote):
    private = "My therapist is on Elm Street"
    laptop("remember", private, "--scope", "general")
    sync(laptop, desktop)
    assert "git" in laptop("forget", private, "--purge")
    sync(laptop, desktop, laptop)
    assert private not in laptop.read("memory.md") + desktop.read("memory.md")

    # A machine that still has an old copy of the file does not bring it back.
    old = make_naseem()
    write(old, "memory.md", f"# Memory\n\n- {private}\n")
    old("clone", remote)
    sync(old, laptop, desktop, old)
    assert private not in laptop.read("memory.md") + desktop.read("memory.md") + old.read("memory.md")


def test_the_dashboard_adds_a_remote_syncs_and_shows_a_failure(naseem, remote, page):
    page.goto("/settings/sync/")
    page.get_by_label("Repository address").fill(str(remote))
    page.get_by_role("button", name="Add remote").click()
    page.get_by_role("button", name="Sync now").click()
    expect(page.locator("#remote-origin")).to_contain_text("Exported AGENT.md")

    remote.rename(remote.with_name("moved"))
    page.get_by_role("button", name="Sync now").click()
    expect(page.locator("#remote-origin .notice")).to_contain_text("does not appear to be a git repository")
    assert not naseem.json("doctor")["ok"]

    page.get_by_role("button", name="Remove origin").click()
    page.locator("#question").get_by_role("button", name="Remove").click()
    expect(page.get_by_text("Not syncing yet")).to_be_visible()


def test_new_studio_notes_are_no_rivals_for_the_place_of_a_dropped_one(laptop, desktop):
    notes = "# Studio\n\n- Learning: Short briefs work best\n- Constraint: No video\n"
    write(laptop, "studio.md", notes)
    sync(laptop, desktop)
    edit(laptop, "studio.md", "Short briefs work best", "Short videos work best")
    edit(desktop, "studio.md", "Short briefs work best", "Clients answer on Mondays")
    sync(laptop, desktop, laptop)
    for machine in (laptop, desktop):
        assert all(words in machine.read("studio.md") for words in ("Short videos", "Mondays"))
        assert not inbox(machine)


def test_deletions_hold_when_a_remote_is_removed_and_added_again(laptop, desktop, remote):
    write(laptop, "memory.md", "# Memory\n\n- The office is in Porto\n- Lunch is at one\n- The van is blue\n")
    sync(laptop, desktop)
    laptop("remote", "remove", "origin")
    edit(laptop, "memory.md", "- The office is in Porto\n", "")
    edit(desktop, "memory.md", "- The van is blue\n", "")
    sync(desktop)
    laptop("remote", "add", "home", remote)
    sync(laptop, desktop)
    assert laptop.read("memory.md") == desktop.read("memory.md") == "# Memory\n\n- Lunch is at one\n"
