from playwright.sync_api import expect

from tests.lessons.agent import NO_PYTHON, about_to_run, texts


def test_lessons_are_seen_added_edited_switched_moved_deleted_and_undone(naseem, page):
    shop, blog = naseem.project("shop"), naseem.project("blog")
    naseem("status", cwd=blog)
    page.goto("/")
    page.get_by_role("link", name="Lessons").click()
    expect(page.get_by_text("No lessons yet")).to_be_visible()
    page.wait_for_selector("body[data-live]")

    claude = naseem.conversation(shop)
    claude.say("Start the app.", calls=NO_PYTHON)
    expect(page.locator(".lesson", has_text="python3")).to_contain_text("python app.py failed")

    page.get_by_label("Add a lesson").fill("Use pnpm, not npm")
    page.get_by_role("button", name="Add", exact=True).click()
    row = page.locator(".lesson", has_text="pnpm")
    expect(row).to_contain_text("Watches for npm")
    claude.say("Install it.", calls=[("npm install", "ok")])
    about_to_run(claude, "npm install")
    expect(row).to_contain_text("came back 1 time")
    expect(row).to_contain_text("Last seen just now")
    assert row.locator("path.came-back").get_attribute("d").count("M") == 1

    row.get_by_role("button", name="Edit").click()
    page.get_by_label("Entry").fill("Use pnpm, not npm or yarn. <b>ever</b>")
    page.get_by_role("button", name="Save").click()
    expect(row).to_contain_text("<b>ever</b>")

    switch = row.get_by_role("switch", name="Stop the agent first")
    switch.click()
    expect(page.get_by_label("Deny every time")).to_have_value("npm\nyarn")
    expect(page.locator("#would-deny")).to_contain_text("npm install")
    page.get_by_label("Try a command").fill("npm view zod")
    expect(page.locator("#verdict")).to_have_text("Denied")
    page.get_by_label("Allow all the same").fill("npm view")
    expect(page.locator("#verdict")).to_have_text("Allowed")
    page.get_by_role("button", name="Switch on").click()
    expect(switch).to_be_checked()
    assert about_to_run(claude, "npm view zod") == {}
    assert about_to_run(claude, "npm ci")["permissionDecision"] == "deny"

    row.get_by_role("button", name="Applies to a project").click()
    page.locator("#menu").get_by_role("button", name="shop").click()
    moved = page.locator("section", has_text="~/shop").locator(".lesson", has_text="pnpm")
    expect(moved).to_contain_text("came back 1 time")
    row.get_by_role("button", name="Applies to a project").click()
    page.locator("#menu").get_by_role("button", name="blog").click()
    expect(page.locator("section", has_text="~/blog")).to_contain_text("came back 1 time")
    page.get_by_role("button", name="Undo").click()
    expect(moved).to_contain_text("came back 1 time")
    assert "pnpm" in (shop / "naseem/lessons.md").read_text() and texts(naseem, None) == []

    page.get_by_label("Filter lessons").fill("YARN")
    expect(page.locator(".lesson")).to_have_count(1)
    row.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No lesson matches.")).to_be_visible()

    page.get_by_role("link", name="Recently filed").click()
    expect(page.locator("main .row")).to_have_count(8)
    page.locator("main .row").first.get_by_role("button", name="Undo").click()
    expect(page.locator("main .row")).to_have_count(9)
    assert len(texts(naseem, shop)) == 2

    page.get_by_role("link", name="Settings").click()
    capture = page.get_by_role("switch", name="Capture lessons from failures")
    capture.click()
    expect(capture).not_to_be_checked()
    assert "capture_lessons = false" in naseem.read("config.toml")
