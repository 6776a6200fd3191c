import itertools
import shutil

from playwright.sync_api import expect

CLEAN = """\
# Memory

- The API listens on port 8080.
- The staging database is on port 5433.
- The production database is on port 5432.
- Worker 1 reads from shard 7.
- Worker 2 reads from shard 9.
- Access tokens expire after 15 minutes.
- Refresh tokens expire after 14 days.
- Routes are declared in `routes.py`.
- The bundle ends up in dist/main.js.
- The frontend is built on Next.js.
- Never create a setup.py here.
- Do not edit files in vendor/.
- Do not edit files in third_party/.
- Error responses are JSON with a code and a message.
- Pushed charts go to the registry at charts.example.
- The calendar shows bookings made today in blue.
- Failure replies carry a `reason` field.
- Migration 0007 must never be edited.
- Migration 0011 must never be edited.
- Failed payments are retried three times.
"""
MIXED = (
    "\ufeff---\r\ntitle: mine\r\n---\r\n# Memory\r\n\r\n<!-- keep this -->\r\n"
    "* The request timeout is 30 seconds.\r\n"
    "* Waiting for CI to finish right now.\r\n"
    "* Seed data is loaded by scripts/seed.py.\r\n"
    "* My name is Dana.\r\n"
    "* Keep answers short, with no emojis.\r\n"
    "* Releases are tagged from main.\r\n\r\n## Later\r\n\r\n"
    "1. The request timeout is 60 seconds.\r\n"
    "2. releases are tagged from main"
)


def project_with(naseem, memory, name="orchard"):
    folder = naseem.project(name)
    (folder / "naseem").mkdir()
    (folder / "naseem" / "memory.md").write_bytes(memory.encode())
    (folder / "src").mkdir()
    (folder / "src" / "routes.py").touch()
    naseem("status", cwd=folder)
    return folder


def files(naseem):
    paths = [*naseem.data.glob("*.md"), *naseem.home.glob("*/naseem/*.md")]
    return {path: path.read_bytes() for path in paths}


def test_a_clean_memory_is_left_alone(naseem):
    folder = project_with(naseem, CLEAN)
    project_with(naseem, "- The API listens on port 9090.\n- Access tokens expire after 15 minutes.\n", "web")
    naseem("remember", "My laptop runs Fedora.", "--scope", "general")
    assert naseem.json("tidy", "--everywhere", cwd=folder) == []


def test_the_general_copy_stays_and_a_value_that_was_given_up_goes(naseem):
    shared = "- Dependencies are installed with pnpm.\n"
    folder = project_with(
        naseem, f"{shared}- Feature toggles are kept in Unleash.\n- We ripped out Unleash.\n"
    )
    (naseem.data / "memory.md").write_text(shared)
    naseem("approve", *(each["id"] for each in naseem.json("tidy", cwd=folder)))
    assert naseem.read("memory.md") == shared
    assert (folder / "naseem/memory.md").read_text() == "- We ripped out Unleash.\n"


def test_nothing_changes_before_apply_and_undo_gives_back_every_byte(naseem):
    folder = project_with(naseem, MIXED)
    before = files(naseem)
    found = naseem.json("tidy", cwd=folder)
    assert sorted(each["kind"] for each in found) == ["merge", "merge", "move", "move", "remove", "remove"]
    assert naseem.json("tidy", cwd=folder) == found == naseem.json("inbox")
    assert files(naseem) == before and naseem.json("backups") == []

    # One at a time and backwards: no proposal may depend on another.
    for each in reversed(found):
        naseem("approve", each["id"])
    left = (folder / "naseem" / "memory.md").read_text()
    assert "60 seconds" in left and "keep this" in left and left.lower().count("releases") == 1
    assert not any(gone in left for gone in ("30 seconds", "Waiting", "seed.py", "Dana", "emojis"))
    assert "Name: Dana" in naseem.read("USER.md") and "no emojis" in naseem.read("AGENT.md")
    assert naseem.json("tidy", cwd=folder) == []
    changes = [change["id"] for change in naseem.json("changes")]
    for change in changes[::2] + changes[1::2]:
        naseem("undo", change)
    assert files(naseem) == before

    # What came back is not newer for that, and one Undo takes back a whole Apply, even a redone one.
    again = naseem.json("tidy", cwd=folder)
    assert [each["summary"] for each in again] == [each["summary"] for each in found]
    way_back = naseem("approve", *(each["id"] for each in again)).partition("naseem ")[2].split()
    tidied = files(naseem)
    naseem(*way_back)
    assert files(naseem) == before
    naseem("undo", naseem.json("changes")[0]["id"])
    assert files(naseem) == tidied
    naseem(*way_back)
    assert files(naseem) == before


def test_undo_in_every_order(naseem):
    one_offs = "- Waiting for CI right now.\n- Ran the tests just now.\n- Debugging the login page today.\n"
    folder = project_with(naseem, one_offs)
    before = files(naseem)
    for order in itertools.permutations(range(3)):
        naseem("approve", *(each["id"] for each in naseem.json("tidy")))
        assert (folder / "naseem" / "memory.md").read_text() == ""
        changes = naseem.json("changes")
        for place in order:
            naseem("undo", changes[place]["id"])
        assert files(naseem) == before


def test_later_edits_survive_and_stale_proposals_are_refused(naseem):
    folder = project_with(naseem, MIXED)
    memory = folder / "naseem" / "memory.md"
    found = naseem.json("tidy", cwd=folder)
    memory.write_bytes(memory.read_bytes().replace(b"1. The request timeout is 60 seconds.\r\n", b""))
    refusal = naseem.fails("approve", *(each["id"] for each in found))
    assert "5 applied" in refusal and "60 seconds" in refusal
    assert "30 seconds" in memory.read_text()
    applied = naseem.json("changes")[0]["id"]
    naseem("remember", "Invoices are numbered by year.", "--scope", "project", cwd=folder)
    naseem("undo", applied, "--all")
    assert all(text in memory.read_text() for text in ("Invoices", "Waiting", "seed.py", "Dana", "emojis"))
    assert "Dana" not in naseem.read("USER.md")


def test_the_newer_statement_wins_wherever_it_stands_and_skips_are_remembered(naseem):
    folder = project_with(naseem, "- The cache holds 500 items.\n")
    memory = folder / "naseem" / "memory.md"
    naseem("context", cwd=folder)
    memory.write_text("- The cache holds 900 items.\n" + memory.read_text())
    (merge,) = naseem.json("tidy", cwd=folder)
    assert merge["summary"].startswith("Keep “The cache holds 900")
    naseem("skip", merge["id"])
    assert naseem.json("tidy", cwd=folder) == []


def test_pins_missing_folders_and_other_projects(naseem):
    folder = project_with(naseem, "- Waiting for CI right now.\n")
    other = project_with(naseem, "- Ran the migration just now.\n", "harbour")
    (naseem.data / "memory.md").write_text("## Project: harbour\n\n- Seeds are in scripts/seed.py.\n")
    (hit,) = naseem.json("search", "waiting", "--in", "memory", cwd=folder)["hits"]
    with naseem.web() as web:
        web.post(f"/entries/{hit['id']}/pin/", data={"on": "true"})
    assert "migration" not in naseem("tidy", cwd=folder) and "Waiting" not in naseem("inbox")
    assert "no longer has" in naseem("tidy", cwd=other)
    shutil.rmtree(other)
    assert naseem.json("tidy") == [] == naseem.json("inbox")


def test_general_memory_that_belongs_to_a_project(naseem):
    folder = project_with(naseem, "- My laptop runs Fedora.\n- Commits are signed with a hardware key.\n")
    (naseem.data / "memory.md").write_text(
        "- The orchard repo deploys from the release branch.\n- Commits are signed with a hardware key.\n"
    )
    naseem("approve", *(each["id"] for each in naseem.json("tidy")))
    assert (folder / "naseem" / "memory.md").read_text().count("- ") == 1
    assert "release branch" in (folder / "naseem" / "memory.md").read_text()
    assert "Fedora" in naseem.read("memory.md") and "hardware key" in naseem.read("memory.md")


def test_a_profile_keeps_its_line_when_memory_repeats_it(naseem):
    naseem("remember", "I work as a nurse.")
    naseem("context")
    (naseem.data / "memory.md").write_text("- Work: nurse\n")
    naseem("approve", *(each["id"] for each in naseem.json("tidy")))
    assert "Work: nurse" in naseem.read("USER.md") and "nurse" not in naseem.read("memory.md")


def test_tidy_up_lessons_in_the_browser(naseem, page):
    folder = project_with(naseem, "")
    general, own = naseem.data / "lessons.md", folder / "naseem" / "lessons.md"
    general.write_text(
        "# Lessons\n\n- Never force-push to main.\n- In the orchard repo, run the linter before the tests.\n"
        "- Don't force push to main.\n- Pass --no-cache to docker build.\n- Pass --pull to docker build.\n"
    )
    own.write_text(
        "- Use `npm install`, not `pnpm install`.\n- Run scripts/reset.sh before the tests.\n"
        "- The build failed with exit code 137, so give Docker more memory.\n"
        "- Use `pnpm install` instead of `npm install`.\n"
    )
    before = files(naseem)
    page.goto("/lessons/")
    page.get_by_role("button", name="Tidy up lessons").click()
    expect(page.locator("#proposals .row")).to_have_count(4)
    assert files(naseem) == before
    page.wait_for_selector("body[data-live]")
    page.keyboard.type("aaaa")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("4 applied.")).to_be_visible()
    assert general.read_text().count("to main") == 1 and general.read_text().count("docker") == 2
    left = own.read_text()
    assert "linter" in left and "137" in left and "Use `pnpm" in left
    assert "reset.sh" not in left and "Use `npm" not in left
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Undid: 4 changes")).to_be_visible()
    assert files(naseem) == before


def test_tidy_up_memory_and_backups_in_the_browser(naseem, page):
    page.goto("/memory/")
    page.get_by_role("button", name="Tidy up memory").click()
    expect(page.get_by_text("Nothing to tidy up.")).to_be_visible()
    folder = project_with(naseem, MIXED)
    memory, before = folder / "naseem" / "memory.md", files(naseem)
    page.get_by_role("button", name="Tidy up memory").click()
    rows = page.locator("#proposals .row")
    expect(rows).to_have_count(6)
    expect(rows.filter(has_text="60 seconds").locator("del")).to_contain_text("30 seconds")
    page.get_by_role("button", name="Approve all 6").click()
    expect(page.get_by_role("button", name="Apply 6 approved")).to_be_visible()
    rows.filter(has_text="seed.py").get_by_role("button", name="Skip").click()
    assert files(naseem) == before
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("5 applied, 1 skipped.")).to_be_visible()
    assert "seed.py" in memory.read_text() and "Waiting" not in memory.read_text()
    tidied = files(naseem)

    page.goto("/settings/backups/")
    page.get_by_role("button", name="Restore").click()
    page.get_by_role("dialog").get_by_role("button", name="Restore").click()
    expect(page.get_by_text("Restored the backup")).to_be_visible()
    assert files(naseem) == before
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Undid: Restored")).to_be_visible()
    assert files(naseem) == tidied
    page.goto("/recent/")
    page.get_by_role("button", name="Undo all 5").click()
    expect(page.locator("#toast")).to_contain_text("Undid: 5 changes")
    assert files(naseem) == before


def test_move_project_memory_in_the_browser(naseem, page):
    orchard, harbour = naseem.project("orchard"), naseem.project("harbour")
    (naseem.data / "memory.md").write_text(
        "# Memory\n\n- My shell is fish.\n\n## Project: orchard\n\n- Invoices are numbered by year.\n\n"
        "## Project: harbour\n\n- Berths are booked by the hour.\n\n## Project: lost\n\n- It used Perl.\n"
    )
    (naseem.data / "lessons.md").write_text("## Project: orchard\n\n- Run the linter before the tests.\n")
    for folder in (orchard, harbour):
        naseem("status", cwd=folder)
    before = files(naseem)
    assert "lost" in naseem.run("move-project-memory").stderr
    page.goto("/memory/")
    page.get_by_role("button", name="Move project memory…").click()
    rows = page.locator("#proposals .row")
    expect(rows).to_have_count(2)
    rows.filter(has_text="1 fact and 1 lesson to orchard").get_by_role("button", name="Approve").click()
    rows.filter(has_text="harbour").get_by_role("button", name="Skip").click()
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("1 applied, 1 skipped.")).to_be_visible()
    assert "Invoices" in (orchard / "naseem" / "memory.md").read_text()
    assert "linter" in (orchard / "naseem" / "lessons.md").read_text()
    assert "Invoices" not in naseem.read("memory.md") and "Perl" in naseem.read("memory.md")
    assert "Berths" in naseem.context(harbour) and not (harbour / "naseem").exists()

    (backup,) = naseem.json("backups")
    assert "for the person" in naseem.fails("backups", "restore", backup["name"], env={"CLAUDECODE": "1"})
    assert "no backup" in naseem.fails("backups", "restore", "yesterday")
    naseem("backups", "restore", backup["name"])
    assert files(naseem) == before
