"""In Chromium: every action happens once, on what was seen, and nothing that was typed is lost."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.web.test_memory_page import visit
from tests.web.test_no_dead_ends import add_skill


def fill_every_page(naseem):
    project = naseem.project()
    (naseem.home / ".claude").mkdir()
    (naseem.data / "memory.md").write_text(
        "".join(f"- Shelf {n} holds crate {n + 100}.\n" * 2 for n in range(7))
    )
    naseem("remember", "The queue is RabbitMQ", "--scope", "project", cwd=project)
    naseem("lessons", "add", "Use pnpm, not npm", "--everywhere")
    naseem("note", "-", stdin="running the tests again now\nwaiting for CI right now\n")
    conversation = naseem.conversation(project)
    conversation.say("why is the kiln cold", "It was off.")
    for name in ("aaa", "bbb"):
        add_skill(naseem.home / "pack", name)
    naseem("skills", "import", naseem.home / "pack")
    return conversation.session


def test_a_double_click_on_any_kind_of_button_acts_once(naseem, page):
    session, posts = fill_every_page(naseem), []
    page.on("request", lambda sent: sent.method == "POST" and posts.append(urlsplit(sent.url).path))

    def twice(name, ending, within="body", role="button", as_loaded=False):
        """The second click comes at once, and another when the page has answered, as a slow hand's would.

        Unless `as_loaded`, the page has been through a live update first.
        """
        page.wait_for_selector("body[data-live]")
        if within == "body" and not as_loaded:
            page.evaluate("import('/static/live.js').then((live) => live.refresh())")
        button = page.locator(within).get_by_role(role, name=name).first
        button.scroll_into_view_if_needed()
        posts.clear()
        with page.expect_response(lambda got: got.request.method == "POST"):
            button.dblclick()
        expect(page.locator("[aria-busy]")).to_have_count(0)
        page.wait_for_selector("body[data-live]")
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        expect(page.locator("[aria-busy]")).to_have_count(0)
        assert len(posts) == 1 and posts[0].endswith(ending), (name, posts)

    visit(page, "/memory/")
    twice("Delete", "/delete/", as_loaded=True)
    twice("Delete", "/delete/")
    assert naseem.read("memory.md").count("Shelf") == 12
    twice("Undo", "/undo/", "#toast")
    twice("Pin", "/pin/")
    page.get_by_label("Add a fact").fill("Logs go to Loki")
    twice("Add", "/add/")
    page.get_by_label("USER.md").fill("- Name: Dana\n")
    twice("Save", "/save/", "#editor-usermd")
    page.get_by_role("button", name="Belongs to a project").first.click()
    twice("About you", "/move/", "#menu")
    twice("Tidy up memory", "/tidy/memory/")
    twice("Approve", "/mark/")
    expect(page.get_by_role("button", name="Approve", pressed=True)).to_have_count(1)
    twice("Apply", "/apply/")
    twice("Skip all", "/")
    twice("Apply", "/apply/")
    visit(page, "/inbox/skipped/")
    twice("Put back", "/put-back/")
    visit(page, "/settings/backups/")
    twice("Restore", "/restore/")
    twice("Restore", "/restore/", "dialog")
    visit(page, "/recent/")
    twice("Undo", "/undo/")
    visit(page, "/recent/not-filed/")
    twice("Keep it", "/keep/")
    visit(page, "/skills/review/1/")
    twice("Approve and add", "/settle/")
    visit(page, "/skills/")
    twice("aaa", "/switch/", role="switch")
    visit(page, "/lessons/")
    twice("Stop the agent first", "/stop/", role="switch")
    twice("Switch on", "/stop/")
    visit(page, "/settings/")
    twice("Off the record", "/pause/", role="switch")
    twice("Resume", "/pause/")
    visit(page, "/settings/agents/")
    for name, ending in [("Connect", "/connect/"), ("Disconnect", "/disconnect/"), ("Connect", "/connect/")]:
        twice(f"{name} Claude Code", ending)
    visit(page, "/settings/studio/")
    twice("Make guest link", "/")
    twice("Revoke", "/revoke/")
    visit(page, "/personas/")
    page.get_by_label("Name").fill("Editor")
    twice("Create persona", "/create")
    visit(page, f"/history/conversation/{session}/")
    page.get_by_role("checkbox").first.check()
    page.get_by_label("Commit message").fill("The kiln was off")
    twice("Commit", f"/{session}/")
    assert len(naseem.json("log", cwd=naseem.home / "app")) == 1
    twice("Delete…", "/delete/")
    twice("Delete it", "/delete/", "dialog")
    visit(page, "/projects/1/share/")
    twice("Share this project's memory", "/all/")
    page.get_by_label("Options of this project").click()
    twice("Remove from Naseem", "/remove/", "#menu", role="menuitem")
    expect(page.locator("#toast")).to_contain_text("Removed app")


def test_a_click_does_not_land_on_a_row_that_has_just_slid_under_the_pointer(naseem, page):
    naseem("remember", "My shell is fish", "--scope", "general")
    visit(page, "/recent/")
    page.get_by_role("button", name="Undo").hover()
    page.evaluate(
        """document.addEventListener("naseem:refreshed", () => {
            window.shownAt ??= document.querySelector("#change-2") && performance.now();
        })"""
    )
    naseem("remember", "Logs go to Loki", "--scope", "general")
    expect(page.locator("#change-2")).to_be_visible()
    # However long this test takes to click, for the page no time has passed.
    page.evaluate("performance.now = () => window.shownAt")
    page.mouse.down()
    page.mouse.up()
    expect(page.locator("#toast")).to_contain_text("changed just as you clicked")
    assert "Loki" in naseem.read("memory.md") and "fish" in naseem.read("memory.md")


def test_a_draft_survives_leaving_escape_and_a_change_to_its_entry(naseem, page):
    naseem("remember", "The queue is Kafka", "--scope", "general")
    visit(page, "/memory/")
    profile, entry = page.get_by_label("USER.md"), page.get_by_label("Entry")
    profile.fill("# User\n- Name: Dana\n")
    profile.blur()
    page.keyboard.type("je")
    entry.fill("The queue is RabbitMQ")
    naseem.context(naseem.project("other"))
    expect(page.locator("#sidebar")).to_contain_text("other")
    expect(page.locator(".row:has(form)").get_by_role("button")).to_have_text(["Save", "Cancel"])
    entry.press("Escape")
    expect(entry).to_have_count(0)
    page.keyboard.press("e")
    expect(entry).to_have_value("The queue is RabbitMQ")

    visit(page, "/recent/")
    (naseem.data / "memory.md").write_text("- The queue is Kafka 4\n")
    (naseem.data / "USER.md").write_text("# The user\n")
    visit(page, "/memory/")
    expect(entry).to_have_value("The queue is RabbitMQ")
    entry.press("Control+s")
    expect(page.get_by_role("dialog").locator("pre")).to_have_text(
        ["The queue is RabbitMQ", "The queue is Kafka 4"]
    )
    page.get_by_role("button", name="Keep mine").click()
    expect(entry).to_have_count(0)
    assert naseem.read("memory.md") == "- The queue is RabbitMQ\n"

    page.get_by_role("button", name="Discard").click()
    expect(profile).to_have_value("# The user\n")
    page.locator("#toast").get_by_role("button", name="Undo").click()
    profile.press("Control+s")
    expect(profile).to_have_value("# The user\n- Name: Dana\n")
    assert page.evaluate("localStorage.length") == 0


def test_a_purge_reaches_drafts_and_takes_nothing_else_of_them(naseem, page):
    naseem("remember", "The queue is Zanzibar", "--scope", "general")
    visit(page, "/memory/")
    page.get_by_label("USER.md").fill("- Name: Dana\n- The queue is Zanzibar\n")
    page.get_by_label("USER.md").blur()
    page.keyboard.type("je")
    page.get_by_label("Entry").fill("The queue was Zanzibar once")
    naseem("forget", naseem.json("search", "Zanzibar")["hits"][0]["id"], "--purge")
    expect(page.get_by_label("Entry")).to_have_count(0)
    expect(page.get_by_label("USER.md")).to_have_value("- Name: Dana\n- [forgotten]\n")
    stored = page.evaluate("JSON.stringify(localStorage)")
    assert "Dana" in stored and "Zanzibar" not in stored


def test_saving_twice_while_typing_on_is_no_conflict(naseem, page):
    visit(page, "/memory/")
    held = []
    page.route("**/documents/save/", lambda route: held.append(route), times=1)
    profile = page.get_by_label("USER.md")
    profile.fill("- Name: Da")
    with page.expect_request("**/documents/save/"):
        profile.press("Control+s")
    profile.press_sequentially("na")
    profile.press("Control+s")
    held[0].continue_()
    expect(page.locator("form[data-dirty]")).to_have_count(0)
    assert naseem.read("USER.md") == "- Name: Dana"
