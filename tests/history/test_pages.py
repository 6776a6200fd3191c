from playwright.sync_api import expect

from tests.history.lines import assistant, call, result


def test_search_read_commit_and_forget_in_the_browser(naseem, page, talk):
    page.goto("/")
    page.get_by_role("link", name="History").click()
    expect(page.get_by_text("No conversations yet")).to_be_visible()
    work = (
        assistant([{"type": "thinking", "thinking": "Compare brokers."}]),
        call("a", "Bash", command="redis-cli"),
    )
    filler = [f"Filler {n}" for n in range(70)]
    talk(
        "s/1",
        *filler,
        "Which <script>queue</script>?",
        *work,
        result("a", "PONG"),
        assistant("**Redis** it is."),
    )
    naseem("ingest")
    expect(page.get_by_role("link", name="Filler 0")).to_be_visible()
    expect(page.locator("#activity rect")).to_have_count(1)

    page.keyboard.press("/")
    page.keyboard.type("que")
    expect(page.locator("mark")).to_have_text("queue")
    page.get_by_role("link", name="Which <script>queue</script>?").click()
    expect(page.locator(":target")).to_contain_text("Which <script>")
    expect(page.locator(":target")).to_be_in_viewport()
    expect(page.get_by_text("PONG")).to_be_hidden()
    page.get_by_text("1 tool call: Bash").click()
    expect(page.get_by_text("PONG")).to_be_visible()

    page.get_by_role("checkbox").nth(-2).check()
    page.get_by_label("Commit message").fill("Use Redis")
    page.get_by_role("checkbox").last.check()
    expect(page.get_by_text("5 selected")).to_be_visible()
    page.get_by_role("button", name="Commit").click()
    expect(page.get_by_text("Matches its hash")).to_be_visible()
    assert len(naseem.json("read", "HEAD")["messages"]) == 5
    page.get_by_role("link", name="All commits").click()
    page.get_by_role("link", name="Use Redis").click()
    page.get_by_role("link", name="Filler 0").click()
    page.get_by_role("button", name="Forget…").click()
    page.get_by_role("button", name="Forget it").click()
    expect(page.get_by_text("No conversations yet")).to_be_visible()


def test_a_quote_in_recently_filed_opens_at_its_place(naseem, page):
    naseem.conversation().say("My name is Layla Haddad.", "Hello.")
    page.goto("/")
    page.get_by_role("link", name="Recently filed").click()
    page.get_by_role("link", name="“My name is Layla Haddad").click()
    expect(page.locator(":target")).to_contain_text("My name is Layla Haddad.")
