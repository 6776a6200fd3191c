"""Project memory and git: what git sees, and what it cannot take away."""

import shutil
import sqlite3
import subprocess
import tarfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from memory.team.sensitive import sensitivity

RELEASED = Path(__file__).parents[1] / "released" / "0.1.0.tar.gz"


def remember(naseem, text, folder):
    return naseem("remember", text, "--scope", "project", cwd=folder)


def commit(naseem, folder):
    naseem.git(folder, "add", "-A")
    naseem.git(folder, "commit", "--allow-empty", "-m", "Work")


def seen_by_git(naseem, folder):
    paths = naseem.git(folder, "ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    return "".join((folder / path).read_text() for path in paths)


def id_of(naseem, words, folder):
    return naseem.json("search", words, "--in", "memory", cwd=folder)["hits"][0]["id"]


def approve_offers(naseem):
    naseem("wait")
    naseem("approve", *(each["id"] for each in naseem.json("inbox") if each["kind"] == "share"))


def team_clone(naseem, memory="- The timeout is 30 seconds.\n- Builds run on Buildkite.\n"):
    origin = naseem.project("origin")
    (origin / "naseem").mkdir()
    (origin / "naseem/memory.md").write_text(f"# Memory\n\n{memory}")
    commit(naseem, origin)
    naseem.git(naseem.home, "clone", origin, "app")
    return origin, naseem.home / "app"


def test_memory_starts_out_of_git_whatever_the_folder_is(naseem):
    plain, whitelisting, later = naseem.project(), naseem.project("notes"), naseem.home / "thesis"
    (plain / "src/naseem").mkdir(parents=True)
    (plain / "src/naseem/code.py").write_text("code\n")
    (whitelisting / ".gitignore").write_text("*\n!*/\n!*.md\n")
    later.mkdir()
    naseem("add-project", cwd=later)
    for folder in (plain, whitelisting, later):
        remember(naseem, "The queue is RabbitMQ", folder)
    naseem.git(later, "init")
    for folder in (plain, whitelisting, later):
        assert "RabbitMQ" in (folder / "naseem/memory.md").read_text()
        assert "RabbitMQ" in naseem.context(folder)
        assert seen_by_git(naseem, folder) == ("code\n" if folder == plain else "")


def test_git_clean_is_not_forgetting_but_deleting_the_folder_is(naseem):
    project = naseem.project()
    commit(naseem, project)
    remember(naseem, "The queue is RabbitMQ", project)
    naseem("lessons", "add", "Use `pnpm` instead of `npm`", cwd=project)
    naseem.git(project, "clean", "-fdx")
    remember(naseem, "Invoices are stored in S3", project)
    assert "RabbitMQ" in naseem.context(project) and "pnpm" in naseem("lessons", cwd=project)
    naseem.git(project, "stash", "--all")
    assert "RabbitMQ" in naseem.context(project)
    naseem.git(project, "stash", "pop")
    naseem("stop")
    naseem("wait")
    shutil.rmtree(project / "naseem")
    assert "RabbitMQ" not in naseem.context(project)


def test_sharing_shows_first_and_holds_back_what_is_sensitive(naseem):
    project = naseem.project()
    facts = [
        "The queue is RabbitMQ",
        "No deploys on Fridays, since Ingrid has dialysis",
        "The logo is stolen",
    ]
    for fact in facts:
        remember(naseem, fact, project)
    naseem("unshare", id_of(naseem, "logo", project), cwd=project)
    preview = naseem.json("share", cwd=project)
    assert [each["text"] for each in preview["would_share"]] == facts[:1]
    assert [each["reason"] for each in preview["stays_private"]] == ["health", "your choice"]
    assert "for the person" in naseem.fails("share", "--yes", cwd=project, env={"CODEX_THREAD_ID": "1"})
    assert seen_by_git(naseem, project) == ""

    naseem("share", "--yes", cwd=project)
    remember(naseem, "Invoices are stored in S3", project)
    remember(naseem, "The test card is 4012 8888 8888 1881", project)
    assert "S3" not in seen_by_git(naseem, project)
    approve_offers(naseem)
    seen = seen_by_git(naseem, project)
    assert [word for word in ("RabbitMQ", "S3", "dialysis", "logo", "4012") if word in seen] == [
        "RabbitMQ",
        "S3",
    ]
    assert "dialysis" in naseem.context(project)

    commit(naseem, project)
    remember(naseem, "Thumbnails come from imgproxy", project)
    approve_offers(naseem)
    assert "still tracks" in naseem("unshare", cwd=project)
    assert naseem.git(project, "status", "--porcelain") == "" and "imgproxy" in naseem.context(project)


def test_a_rule_of_the_persons_own_is_named_and_left_alone(naseem):
    project = naseem.project()
    (project / ".gitignore").write_text("naseem/\n")
    (project / ".git/info/exclude").write_bytes(b"*.log")
    remember(naseem, "The queue is RabbitMQ", project)
    assert ".gitignore" in naseem.fails("share", "--yes", cwd=project)
    assert (project / ".git/info/exclude").read_bytes().endswith(b"\n*.log")
    assert not naseem.json("share", cwd=project)["shared"]


def test_a_teams_file_is_left_alone_until_an_entry_is_shared(naseem):
    _, project = team_clone(naseem)
    talk = naseem.conversation(project)
    talk.start()
    remember(naseem, "The timeout is 60 seconds.", project)
    correction = naseem.json("changes")[0]
    assert correction["summary"].startswith("Replaced")
    assert "No longer true:\n- The timeout is 30" in talk.prompt("go on")
    remember(naseem, "The queue is RabbitMQ", project)
    assert naseem.git(project, "status", "--porcelain") == ""
    briefing = naseem.context(project)
    assert all(words in briefing for words in ("60 seconds", "RabbitMQ", "Buildkite"))
    assert "30 seconds" not in briefing + str(naseem.json("search", "timeout", cwd=project))

    naseem("undo", correction["id"])
    assert "30 seconds" in (briefing := naseem.context(project)) and "60 seconds" not in briefing
    naseem("share", id_of(naseem, "RabbitMQ", project), cwd=project)
    assert "+- The queue is RabbitMQ" in naseem.git(project, "diff")
    assert "RabbitMQ" not in (project / "naseem/memory.local.md").read_text()
    remember(naseem, "The timeout is 90 seconds.", project)
    naseem("share", id_of(naseem, "timeout", project), cwd=project)
    assert "90 seconds" in (seen := seen_by_git(naseem, project)) and "30 seconds" not in seen


def test_what_git_takes_back_can_still_be_undone_and_what_an_editor_removes_is_gone(naseem):
    _, project = team_clone(naseem)
    naseem("share", "--yes", cwd=project)
    commit(naseem, project)
    remember(naseem, "The queue is RabbitMQ", project)
    filed = naseem.json("changes")[0]["id"]
    approve_offers(naseem)
    naseem.git(project, "reset", "--hard")
    assert "RabbitMQ" in naseem.context(project)
    naseem("undo", filed)
    remember(naseem, "Invoices are stored in S3", project)
    approve_offers(naseem)
    path = project / "naseem/memory.md"
    path.write_text(path.read_text().replace("- Invoices are stored in S3\n", ""))
    assert not {"RabbitMQ", "S3"} & set(naseem.context(project).split())


def test_teammates_additions_merge_and_their_removals_hold(naseem):
    origin, project = team_clone(naseem)
    naseem("share", "--yes", cwd=project)
    remember(naseem, "The queue is RabbitMQ", project)
    approve_offers(naseem)
    commit(naseem, project)
    with (origin / "naseem/memory.md").open("a") as file:
        file.write("\n## apps/web\n\n- Tests run on vitest.\n")
    commit(naseem, origin)
    remember(naseem, "Invoices are stored in S3", project)
    naseem.git(project, "pull", "--rebase")
    approve_offers(naseem)
    merged = (project / "naseem/memory.md").read_text()
    assert merged.endswith(
        "- The queue is RabbitMQ\n- Invoices are stored in S3\n\n## apps/web\n\n- Tests run on vitest.\n"
    )

    commit(naseem, project)
    naseem.git(origin, "pull", project, "main")
    (origin / "naseem/memory.md").write_text(merged.replace("- The queue is RabbitMQ\n", ""))
    commit(naseem, origin)
    naseem.git(project, "pull", "--rebase")
    assert "RabbitMQ" not in (briefing := naseem.context(project)) and "S3" in briefing


def test_switching_branches_to_and_fro_adds_nothing_to_the_journal(naseem):
    _, project = team_clone(naseem, "".join(f"- Service s{n} is owned by squad {n}.\n" for n in range(300)))
    naseem.git(project, "checkout", "-b", "before")
    naseem.git(project, "rm", "-r", "naseem")
    commit(naseem, project)
    sizes = []
    for branch in ["main", "before"] * 3:
        naseem.git(project, "checkout", branch)
        assert ("squad 299" in naseem.context(project)) == (branch == "main")
        sizes.append(len(naseem.json("changes")))
    assert sizes[2] == sizes[-1]


@pytest.mark.parametrize("is_teams", [False, True])
def test_starting_gits_history_afresh_publishes_nothing(naseem, is_teams):
    project = team_clone(naseem)[1] if is_teams else naseem.project()
    remember(naseem, "Invoices go to Zanzibar", project)
    naseem("stop")
    shutil.rmtree(project / ".git")
    naseem.git(project, "init")
    assert "Zanzibar" not in seen_by_git(naseem, project)
    assert "Zanzibar" in naseem.context(project)


def test_a_conflict_is_not_served_and_is_settled_by_entry(naseem):
    origin, project = team_clone(naseem)
    naseem.context(project)
    for folder, seconds in ((origin, "45"), (project, "60")):
        path = folder / "naseem/memory.md"
        path.write_text(path.read_text().replace("30", seconds))
        commit(naseem, folder)
    with pytest.raises(subprocess.CalledProcessError):
        naseem.git(project, "pull", "--no-rebase")
    conflicted = path.read_text()
    briefing = naseem.context(project)
    assert "Buildkite" in briefing and "merge conflict" in briefing
    assert not any(words in briefing for words in ("<<<", "===", "45 sec", "60 sec"))
    assert "merge conflict" in naseem.run("doctor", check=False).stdout
    remember(naseem, "The queue is RabbitMQ", project)
    assert path.read_text() == conflicted and "RabbitMQ" in naseem.context(project)

    naseem("stop")
    naseem("wait")
    ours, theirs = naseem.json("inbox")
    assert "60 seconds" in ours["summary"] and "45 seconds" in theirs["summary"]
    naseem("skip", ours["id"])
    naseem("approve", theirs["id"])
    assert sorted(path.read_text().splitlines()[2:]) == [
        "- Builds run on Buildkite.",
        "- The timeout is 45 seconds.",
    ]
    commit(naseem, project)
    assert "60 sec" not in naseem.context(project) and naseem.json("inbox") == []


@pytest.mark.parametrize(("ours", "theirs"), [("60", "45"), ("60", ""), ("", "45")])
def test_a_conflict_takes_in_only_the_entry_that_both_sides_changed(naseem, ours, theirs):
    origin, project = team_clone(naseem, "- The timeout is 30 seconds.\n")
    remember(naseem, "Fonts are self-hosted", project)
    for folder, seconds, own in ((origin, theirs, "Logs go to Loki"), (project, ours, "Mail goes by SES")):
        changed = f"- The timeout is {seconds} seconds.\n" * bool(seconds)
        (folder / "naseem/memory.md").write_text(f"# Memory\n\n{changed}- {own}.\n")
        commit(naseem, folder)
    with pytest.raises(subprocess.CalledProcessError):
        naseem.git(project, "pull", "--no-rebase")
    briefing = naseem.context(project)
    assert "Loki" in briefing and "SES" in briefing and "timeout" not in briefing
    naseem("wait")
    sides = [bool(ours), bool(theirs)]
    assert [f"{words} of a merge" in naseem("inbox") for words in ("This side", "other side")] == sides
    assert len(naseem.json("inbox")) == sum(sides)


@pytest.mark.parametrize("committed", [False, True])
def test_upgrading_excludes_what_was_untracked_and_leaves_shared_what_was_committed(naseem, committed):
    with tarfile.open(RELEASED) as archive:
        archive.extractall(naseem.root, filter="data")
    shop = naseem.root / "bookshop"
    naseem.git(shop, "init")
    with sqlite3.connect(naseem.data / "naseem.sqlite3") as database:
        database.execute("UPDATE memory_project SET path = ? WHERE name = 'bookshop'", [str(shop)])
    if committed:
        commit(naseem, shop)
    with (shop / "naseem/memory.md").open("a") as file:
        file.write("- Ingrid is on sick leave until May.\n")
    naseem("start")
    assert "Ingrid" not in seen_by_git(naseem, shop)
    remember(naseem, "The queue is RabbitMQ", shop)
    naseem("wait")
    assert ("in cents" in seen_by_git(naseem, shop)) == ("RabbitMQ" in naseem("inbox")) == committed
    assert all(words in naseem.context(shop) for words in ("in cents", "RabbitMQ", "Ingrid"))


def test_sharing_in_the_dashboard(naseem, page):
    project = naseem.project()
    remember(naseem, "The queue is RabbitMQ", project)
    remember(naseem, "Ingrid is careless with migrations", project)
    page.goto("/projects/1/")
    page.get_by_role("link", name="Share…").click()
    expect(page.locator("#would-share")).to_contain_text("RabbitMQ")
    expect(page.locator("#stays-private")).to_contain_text("Ingrid")
    assert seen_by_git(naseem, project) == ""
    page.get_by_role("button", name="Share this project's memory").click()
    expect(page.locator("#sharing")).to_contain_text("Shared:")
    assert "RabbitMQ" in (seen := seen_by_git(naseem, project)) and "Ingrid" not in seen

    page.get_by_role("button", name="Share", exact=True).click()
    page.get_by_role("button", name="Share anyway").click()
    expect(page.get_by_role("button", name="Keep private")).to_have_count(2)
    assert "Ingrid" in seen_by_git(naseem, project)
    page.get_by_role("button", name="Keep it out of git").click()
    expect(page.locator("#sharing")).to_contain_text("Private:")
    assert seen_by_git(naseem, project) == ""


@pytest.mark.parametrize(
    ("text", "about"),
    [
        ("Standup moved because Ravi has physio on Mondays", "health"),
        ("The contractor charges €700 a day", "pay"),
        ("Refunds go to DE89 3704 0044 0532 0130 00", "a card or identity number"),
        ("Don't trust anything that Marek estimates", "a person"),
        ("I take citalopram, so no early calls", "health"),
        ("We are laying off half of support", "a person"),
        ("The health check is at /healthz, and must answer within 2 seconds", ""),
        ("Raise a ValueError when the pay period is empty", ""),
        ("Ravi owns the billing service", ""),
    ],
)
def test_what_counts_as_sensitive(text, about):
    assert sensitivity(text) == about


def test_a_purged_entry_is_not_served_when_git_brings_it_back(naseem):
    _, project = team_clone(naseem)
    entry = id_of(naseem, "Buildkite", project)
    naseem("forget", entry, cwd=project, env={"CODEX_THREAD_ID": "1"})
    assert naseem.git(project, "status", "--porcelain") == "" and "Buildkite" not in naseem.context(project)
    naseem("forget", entry, "--purge", cwd=project)
    assert not any("Buildkite" in path.read_text() for path in (project / "naseem").iterdir())
    naseem.git(project, "checkout", ".")
    assert "Buildkite" not in naseem.context(project)


def test_the_page_says_so_when_git_can_see_what_was_never_shared(naseem):
    project = naseem.project()
    remember(naseem, "The queue is RabbitMQ", project)
    (project / ".git/info/exclude").write_text("")
    (project / "naseem/.gitignore").unlink()
    with naseem.web() as web:
        assert "Git can see naseem/memory.md" in web.get("/projects/1/").text
        web.post("/projects/1/switch/excluded/", data={"on": "true"})
    assert seen_by_git(naseem, project) == ""


def test_in_a_shared_project_nothing_reaches_git_until_it_is_approved(naseem):
    _, project = team_clone(naseem)
    naseem("share", "--yes", cwd=project)
    commit(naseem, project)
    # No check would know the second for a remark about somebody's health.
    for fact in ("The timeout is 60 seconds.", "Mornings are slow since the drip", "Ingrid has dialysis"):
        remember(naseem, fact, project)
    naseem("wait")
    assert naseem.git(project, "status", "--porcelain") == ""
    correction, remark = naseem.json("inbox")
    naseem("skip", remark["id"])
    naseem("approve", correction["id"])
    assert "60 seconds" in (seen := seen_by_git(naseem, project)) and "30 seconds" not in seen
    naseem("share", "--yes", cwd=project)
    naseem("wait")
    assert "drip" not in seen_by_git(naseem, project) and naseem.json("inbox") == []


def test_a_secret_typed_into_the_file_is_neither_shared_nor_lost(naseem):
    project = naseem.project()
    remember(naseem, "The queue is RabbitMQ", project)
    with (project / "naseem/memory.md").open("a") as file:
        file.write("- The db password is Harbour#22\n")
    assert [each["reason"] for each in naseem.json("share", cwd=project)["stays_private"]] == ["a secret"]
    naseem("share", "--yes", cwd=project)
    assert "Harbour#22" in (project / "naseem/memory.local.md").read_text()
    assert "Harbour" not in seen_by_git(naseem, project)


def test_undo_does_not_publish_what_was_forgotten_while_the_project_was_private(naseem):
    project = naseem.project()
    for fact in ("The queue is RabbitMQ", "Mornings are slow since the drip"):
        remember(naseem, fact, project)
    naseem("forget", id_of(naseem, "drip", project), cwd=project)
    forgetting = naseem.json("changes")[0]["id"]
    naseem("share", "--yes", cwd=project)
    naseem("undo", forgetting)
    assert "drip" in naseem.context(project) and "drip" not in seen_by_git(naseem, project)


@pytest.mark.parametrize("ending", ["pop", "drop"])
@pytest.mark.parametrize("is_teams", [False, True])
def test_filing_while_a_stash_holds_the_private_files_blocks_and_loses_nothing(naseem, ending, is_teams):
    project = team_clone(naseem)[1] if is_teams else naseem.project()
    commit(naseem, project)
    for fact in ("The queue is RabbitMQ", "Invoices go to Zanzibar"):
        remember(naseem, fact, project)
    naseem.git(project, "stash", "--all")
    remember(naseem, "Thumbnails come from imgproxy", project)
    naseem("lessons", "add", "Use `pnpm` instead of `npm`", cwd=project)
    naseem("forget", id_of(naseem, "Zanzibar", project), "--purge", cwd=project)
    naseem("stop")
    naseem.git(project, "stash", ending)
    assert "pnpm" in naseem("lessons", cwd=project) and "imgproxy" in naseem.context(project)
    kept = "".join(path.read_text() for path in (project / "naseem").iterdir())
    assert all(word in kept for word in ("RabbitMQ", "imgproxy", "pnpm")) and "Zanzibar" not in kept
    assert naseem.git(project, "status", "--porcelain") == "" and not list(project.glob(".git/naseem*"))
