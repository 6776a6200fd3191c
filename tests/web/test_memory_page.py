from playwright.sync_api import expect


def visit(page, path):
    page.goto(path)
    page.wait_for_selector("body[data-live]")


def test_add_edit_pin_move_search_and_delete(naseem, page):
    project = naseem.project("shop")
    naseem.context(project)
    visit(page, "/memory/")
    page.get_by_label("Add a fact").fill("The queue is Kafka")
    page.keyboard.press("Enter")
    row = page.locator(".row", has_text="The queue")
    row.get_by_role("button", name="Pin").click()
    expect(row).to_contain_text("Pinned")
    expect(page.get_by_label("Add a fact")).to_have_value("")

    row.get_by_role("button", name="Edit").click()
    page.get_by_label("Entry").fill("The queue is RabbitMQ")
    naseem("remember", "My shell is fish", "--scope", "general")
    expect(page.locator(".row", has_text="fish")).to_be_visible()
    page.keyboard.press("Control+s")
    expect(row).to_contain_text("Pinned")
    expect(row).to_contain_text("RabbitMQ")

    row.get_by_role("button", name="Belongs to a project").click()
    page.locator("#menu").get_by_role("button", name="shop").click()
    expect(page.locator("#project-1")).to_contain_text("RabbitMQ")
    assert "RabbitMQ" in (project / "naseem/memory.md").read_text()
    assert "RabbitMQ" not in naseem.read("memory.md")

    page.keyboard.press("/")
    page.keyboard.type("rabitmq")
    expect(page.locator("mark")).to_have_text("RabbitMQ")
    expect(page.get_by_label("Search memory")).to_be_focused()
    row.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    page.locator("#toast").get_by_role("button", name="Undo").click()
    expect(row).to_be_visible()

    page.get_by_role("link", name="shop").click(button="right")
    page.get_by_role("menuitemcheckbox", name="Keep Naseem's project files out of git", checked=True).click()
    expect(page.locator("#would-share")).to_contain_text("RabbitMQ")
    assert naseem.git(project, "status", "--porcelain") == ""


def test_the_profile_follows_the_file_until_typed_in_and_a_stale_save_merges_or_offers_both(naseem, page):
    visit(page, "/memory/")
    editor = page.get_by_label("USER.md")
    editor.fill("- Name: Dana\n")
    page.keyboard.press("Control+s")
    expect(page.locator("#toast")).to_contain_text("Saved")
    (naseem.data / "USER.md").write_text("- Name: Dana\n- Work: nurse\n")
    expect(editor).to_have_value("- Name: Dana\n- Work: nurse\n")

    editor.fill("- Name: Noor\n- Work: nurse\n")
    naseem("remember", "I live in Leeds")
    naseem("remember", "My shell is fish", "--scope", "general")
    expect(page.locator(".row", has_text="fish")).to_be_visible()
    page.keyboard.press("Control+s")
    expect(page.locator("#toast")).to_contain_text("together with")
    expect(editor).to_have_value("- Name: Noor\n- Work: nurse\n- Location: Leeds\n")

    editor.fill("- Name: Noor\n- Work: midwife\n- Location: Leeds\n")
    (naseem.data / "USER.md").write_text("- Name: Noor\n- Work: doctor\n- Location: York\n")
    page.keyboard.press("Control+s")
    expect(page.get_by_role("dialog").locator("pre")).to_have_text(["- Work: midwife", "- Work: doctor"])
    assert "midwife" not in naseem.read("USER.md")
    page.get_by_role("button", name="Keep both").click()
    expect(editor).to_have_value("- Name: Noor\n- Work: doctor\n- Work: midwife\n- Location: York\n")


def test_undo_by_keyboard_asks_first_and_a_dropped_note_can_be_kept(naseem, page):
    naseem("remember", "My shell is fish", "--scope", "general")
    visit(page, "/recent/")
    (naseem.data / "memory.md").write_text("- My shell is fish 4\n")
    expect(page.locator(".row").first).to_contain_text("outside Naseem")
    for key in "jju":
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_contain_text("has changed since")
    page.get_by_role("button", name="Undo anyway").click()
    expect(page.locator("#change-1")).to_contain_text("Undone")
    assert "fish" not in naseem.read("memory.md")

    naseem("note", "running the tests again now")
    page.get_by_role("link", name="Dropped and waiting").click()
    page.get_by_role("button", name="Keep it").click()
    expect(page.locator("#toast")).to_contain_text("Added")
    assert "running the tests again now" in naseem.context()


def test_a_lost_connection_shows_and_catches_up(naseem, page):
    visit(page, "/recent/")
    naseem("stop")
    expect(page.get_by_text("Not connected")).to_be_visible()
    naseem("remember", "My name is Dana", env={"NASEEM_PORT": page.url.split(":")[2].split("/")[0]})
    expect(page.locator(".row")).to_contain_text("Dana")
    expect(page.get_by_text("Not connected")).to_be_hidden()
