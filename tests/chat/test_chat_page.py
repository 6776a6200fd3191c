import threading

import pytest
from playwright.sync_api import expect

from tests.chat.steps import SLEEP, begin, call, ended, known_project, say, sleeper
from tests.harness import eventually, is_gone
from tests.model_server import Reply

# The other browser tests go through OpenAI's protocol, and test_ask.py compares the two.
with_anthropic = pytest.mark.parametrize("provider", ["anthropic"], indirect=True)


@with_anthropic
def test_a_reply_streams_survives_a_reload_and_is_filed_beneath(provider, naseem, model, page):
    hold = threading.Event()
    lines = "\n\n".join(f"Line {number}" for number in range(80))
    unsafe = "<img src=x onerror=alert(1)> ![logo](http://127.0.0.1:1/logo.png)"
    model.script(Reply(f"**Hello** Dana.\n\n{lines}\n\n{unsafe} The end.", hold=hold))
    begin(page, "Hi, my name is Dana.")

    reply = page.locator(".reply .prose")
    expect(reply.get_by_text("Line 35")).to_be_in_viewport()
    expect(reply).not_to_contain_text("The end.")
    page.get_by_label("Message").fill("What is my")
    page.reload()
    expect(reply.locator("strong")).to_have_text("Hello")
    hold.set()
    first = ended(page, 1)
    expect(reply.get_by_text("The end.")).to_be_in_viewport()
    expect(reply.locator("img")).to_have_count(0)
    expect(page.get_by_label("Message")).to_have_value("What is my")
    expect(first.locator(".filed")).to_contain_text("Dana")
    assert "- Name: Dana\n" in naseem.read("USER.md")

    model.script("It is Dana.")
    say(page, "What is my name?")
    expect(ended(page, 2)).to_contain_text("It is Dana.")
    expect(page.get_by_label("Message")).to_have_value("")
    request = model.requests[-1]
    assert request.provider == provider
    assert "Name: Dana" in request.system and "Line 79" in request.text
    assert "note" in request.tools and "read_file" not in request.tools

    first.get_by_role("button", name="Undo").click()
    expect(first.locator(".filed")).to_contain_text("Undone")
    [session] = naseem.json("sessions")
    messages = naseem.json("read", f"session:{session['id']}")["messages"]
    assert [message["role"] for message in messages] == ["user", "assistant"] * 2

    page.get_by_role("button", name="Delete…").click()
    page.get_by_role("button", name="Delete it").click()
    expect(page.get_by_text("No chats yet")).to_be_visible()
    assert naseem.json("sessions") == []


@with_anthropic
def test_edits_and_commands_wait_and_a_denial_becomes_a_lesson(provider, naseem, model, page):
    shop = known_project(naseem, {"app.py": "port = 80\ndebug = True\n"})
    model.script(
        call("read_file", path="app.py"),
        call("edit_file", path="app.py", old="port = 80", new="port = 8080"),
        call("run_command", command="npm install"),
        call("run_command", command="echo installed > done.txt"),
        "All set.",
    )
    begin(page, "Move the app to another port and install it", project="shop")

    approval = page.locator(".approval")
    expect(approval.locator("del")).to_have_text("-port = 80")
    expect(approval.locator("ins")).to_have_text("+port = 8080")
    expect(page.locator(".call").get_by_text("debug = True")).to_be_hidden()
    assert (shop / "app.py").read_text() == "port = 80\ndebug = True\n"
    (shop / "app.py").write_text("port = 80\ndebug = False\n")
    page.reload()
    approval.get_by_role("button", name="Allow").click()

    expect(approval).to_contain_text("npm install")
    expect(page.get_by_label("Message")).to_be_focused()
    assert (shop / "app.py").read_text() == "port = 8080\ndebug = False\n"
    approval.get_by_label("Reason").fill("Use pnpm, not npm")
    approval.get_by_label("Reason").press("Enter")

    expect(approval).to_contain_text("echo installed")
    assert "Use pnpm, not npm" in model.requests[-1].last
    approval.get_by_label("Reason").fill("second thoughts")
    approval.get_by_role("button", name="Allow").click()
    exchange = ended(page, 1)
    expect(approval).to_have_count(0)
    assert (shop / "done.txt").read_text() == "installed\n"
    expect(exchange.locator(".call", has_text="npm install")).to_contain_text("Denied")
    expect(exchange.locator(".filed")).to_contain_text("pnpm")
    assert ["pnpm" in lesson["text"] for lesson in naseem.json("lessons", cwd=shop)] == [True]

    model.script(call("run_command", command="npm test"), "Understood.")
    say(page, "Run the tests")
    expect(approval.locator(".notice")).to_contain_text("pnpm")
    page.get_by_label("Message").blur()
    page.keyboard.type("j" * 5 + "d")
    ended(page, 2)
    assert "pnpm" in model.requests[-1].last


def test_stopping_failing_and_a_restart_lose_nothing(naseem, model, page):
    shop = known_project(naseem, {"app.py": "pass\n"})
    model.script(call("run_command", command=SLEEP))
    begin(page, "Start the server", project="shop", mode="Autonomous mode")
    process = sleeper(shop)
    page.locator(".call summary").click()
    expect(page.locator(".call [data-growing]")).to_have_text("warming up")
    page.get_by_role("button", name="Stop").click()
    expect(ended(page, 1, "stopped")).to_contain_text("Stopped")
    eventually(lambda: is_gone(process))

    model.script(Reply("First half and second half", hold=threading.Event()))
    say(page, "Explain it")
    expect(page.locator(".prose")).to_contain_text("First half")
    page.get_by_role("button", name="Stop").click()
    expect(ended(page, 2, "stopped")).to_contain_text("First half")

    page.get_by_label("Mode").select_option("approval")
    expect(page.locator("#toast")).to_contain_text("Approval mode")
    model.script(call("run_command", command="touch never"))
    say(page, "Touch a file")
    expect(page.locator(".approval")).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    ended(page, 3, "stopped")
    assert not (shop / "never").exists()

    model.script(Reply(status=429), "Here I am.")
    say(page, "Are you there?")
    expect(ended(page, 4, "failed")).to_contain_text("429")
    page.get_by_role("button", name="Try again").click()
    expect(ended(page, 4)).to_contain_text("Here I am.")
    assert model.requests[-1].text.count("Are you there?") == 1
    naseem("wait")
    assert naseem("read", f"session:{page.url.split('/')[-2]}").count("Are you there?") == 1

    page.get_by_label("Mode").select_option("autonomous")
    expect(page.locator("#toast")).to_contain_text("go ahead")
    model.script(call("run_command", command=SLEEP))
    say(page, "Start it again")
    process, path = sleeper(shop), page.evaluate("location.pathname")
    naseem.kill()
    eventually(lambda: is_gone(process))
    url = naseem.sign_in_url()
    page.goto(url)
    page.goto(url.partition("/sign-in/")[0] + path)
    expect(ended(page, 5, "failed")).to_contain_text("shut down during this reply")
    expect(page.locator(".said").last).to_have_text("Start it again")
    assert "Start it again" in naseem("read", f"session:{path.split('/')[2]}", cwd=shop)


def test_a_reply_names_its_skill_and_one_click_turns_it_off(naseem, model, page):
    folder = naseem.data / "skills" / "release-notes"
    folder.mkdir(parents=True)
    front = "name: release-notes\ndescription: Write release notes.\nmetadata:\n  triggers: release notes"
    (folder / "SKILL.md").write_text(f"---\n{front}\n---\nGroup the changes by audience.\n")
    naseem("skills", "on", "release-notes")
    model.script("Here they are.", "And again.")
    begin(page, "Draft the release notes")
    first = ended(page, 1)
    expect(first).to_contain_text("release-notes")
    assert "Group the changes by audience." in model.requests[-1].system

    first.get_by_role("button", name="Turn off").click()
    expect(first.get_by_role("button", name="Turn off")).to_have_count(0)
    say(page, "Draft the release notes once more")
    expect(ended(page, 2)).not_to_contain_text("release-notes")
    assert "by audience" not in model.requests[-1].text


def test_with_no_model_the_page_and_the_command_say_how(make_naseem):
    naseem = make_naseem()
    assert "Settings → Model" in naseem.fails("ask", "Hello")
    with naseem.web() as web:
        assert "Choose a model in Settings" in web.get("/chat/").text
    assert naseem.json("sessions") == []
