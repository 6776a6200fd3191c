from playwright.sync_api import expect

from tests.harness import eventually
from tests.model_server import Reply


def use_model(naseem, model):
    """The script is for the chat alone, so filing goes by local judgement."""
    naseem.env |= model.environment()
    configure(naseem, "model_files_notes = false")


def configure(naseem, *lines):
    with (naseem.data / "config.toml").open("a") as file:
        file.writelines(f"{line}\n" for line in lines)


def call(tool, **arguments):
    return Reply(calls=[(tool, arguments)])


def known_project(naseem, files, name="shop"):
    folder = naseem.project(name)
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    naseem("status", cwd=folder)
    return folder


def begin(page, text, **choices):
    """A new chat. `choices` are the labels to pick, by the name of their control."""
    page.goto("/chat/")
    for name, label in choices.items():
        page.locator(f"#composer [name={name}]").select_option(label=label)
    say(page, text)
    expect(page.locator(".prose, .call, .approval, .plan").first).to_be_visible()
    page.wait_for_selector("body[data-live]")


def say(page, text):
    expect(page.get_by_role("button", name="Send")).to_be_visible()
    page.get_by_label("Message").fill(text)
    page.get_by_label("Message").press("Enter")


def ended(page, number, state="done"):
    """The chat's `number`th exchange, once it has ended that way."""
    exchange = page.locator(".exchange").nth(number - 1)
    expect(exchange).to_have_attribute("data-state", state)
    return exchange


def sleeper(folder):
    """The pid of a `SLEEP` command, once it runs."""
    file = folder / "pid"
    pid = eventually(lambda: file.exists() and file.read_text().strip())
    file.unlink()
    return int(pid)


SLEEP = "echo warming up; sleep 300 & echo $! > pid; wait"
