from playwright.sync_api import expect


def test_told_once_filed_live_known_everywhere_and_undone(naseem, page):
    page.goto("/")
    page.get_by_role("link", name="Recently filed").click()
    page.wait_for_selector("body[data-live]")
    page.evaluate("window.neverReloaded = true")

    claude = naseem.conversation(naseem.project("shop"))
    claude.write("Hi, my name is Dana. Please look at the failing build.")
    claude.hook("Stop")

    row = page.locator(".row", has_text="Name: Dana").last
    expect(row).to_contain_text("Filed after a reply")
    expect(row).to_contain_text("my name is Dana")
    assert page.evaluate("window.neverReloaded")
    assert "- Name: Dana\n" in naseem.read("USER.md")
    assert "naseem undo 1" in str(claude.hook("UserPromptSubmit", prompt="thanks"))

    codex = naseem.conversation(naseem.project("blog"), agent="codex")
    assert "Name: Dana" in codex.start()

    row.get_by_role("button", name="Undo").click()
    expect(row).to_contain_text("Undone")
    assert "Dana" not in naseem.read("USER.md")
    assert "No longer true:\n- Name: Dana" in codex.prompt("carry on")
    assert codex.prompt("and on") == ""
    assert "Dana" not in naseem.conversation(agent="codex").start()
