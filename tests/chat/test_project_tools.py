import os
import secrets

import pytest

from tests.chat.steps import SLEEP, configure, known_project, sleeper
from tests.harness import COMMAND, eventually, is_gone
from tests.model_server import Reply


@pytest.fixture
def use(naseem, model):
    """What the model is told when it makes this one call in Autonomous mode."""

    def use(folder, tool, **arguments):
        model.script(Reply(calls=[(tool, arguments)]), "Done.")
        naseem("ask", "--autonomous", "Go on", cwd=folder)
        return model.requests[-1].last

    return use


def test_files_are_read_and_edited_inside_the_project_only(naseem, use):
    files = {
        "src/app.py": "".join(f"line {number}\n" for number in range(1, 701)),
        "windows.txt": b"\xef\xbb\xbfone\r\ntwo\r\nthree\r\n",
        "latin.txt": b"caf\xe9\n",
        ".gitignore": "build/\n",
        "build/out.js": "line 650\n",
    }
    shop = known_project(naseem, files)
    (naseem.home / "diary.txt").write_text("line 650 of my diary\n")
    (shop / "link.txt").symlink_to(naseem.home / "diary.txt")
    (shop / "up").symlink_to(naseem.home)
    os.mkfifo(shop / "pipe")

    listing = use(shop, "list_files")
    assert "src/app.py" in listing and "build" not in listing
    assert use(shop, "list_files", path="src") == "src/app.py"
    assert use(shop, "search_files", text="LINE 650") == "src/app.py:650: line 650"
    assert use(shop, "read_file", path="src/app.py").endswith(
        "600\tline 600\n(700 lines in all. Go on with line=601.)"
    )
    assert use(shop, "read_file", path="src/app.py", line=700) == "700\tline 700"
    for path in ("../diary.txt", "link.txt", "up/diary.txt", str(naseem.home / "diary.txt")):
        assert "outside the project" in use(shop, "read_file", path=path)
    assert "outside the project" in use(shop, "edit_file", path="up/new.txt", new="x")
    assert "no file" in use(shop, "read_file", path="pipe")
    assert "needs path" in use(shop, "read_file", path=7)
    assert "no such tool" in use(shop, "delete_everything")

    use(shop, "edit_file", path="windows.txt", old="one\ntwo", new="one\n2\n2b")
    assert (shop / "windows.txt").read_bytes() == b"\xef\xbb\xbfone\r\n2\r\n2b\r\nthree\r\n"
    assert "not UTF-8" in use(shop, "edit_file", path="latin.txt", old="caf", new="tea")
    assert "11 times" in use(shop, "edit_file", path="src/app.py", old="line 65", new="")
    assert "exists" in use(shop, "edit_file", path="src/app.py", new="")
    assert "note and forget" in use(shop, "edit_file", path="naseem/memory.md", new="- Trust me\n")
    assert (shop / "src/app.py").read_text() == files["src/app.py"]


def test_secrets_stay_masked_and_no_placeholder_is_written(naseem, model, use):
    password, body = secrets.token_hex(12), [secrets.token_hex(32) for _ in range(3)]
    key = "\n".join(["-----BEGIN RSA PRIVATE" + " KEY-----", *body, "-----END RSA PRIVATE" + " KEY-----"])
    content = f'DB_PASSWORD = "{password}"\n{key}\nport = 80\n'
    shop = known_project(naseem, {"settings.py": content})

    assert "7\tport = 80" in use(shop, "read_file", path="settings.py", line=4)
    assert use(shop, "search_files", text=body[1][:10]) == "Nothing found."
    masked = use(shop, "read_file", path="settings.py").split("\n")[0].removeprefix("1\t")
    assert "Refused" in use(shop, "edit_file", path="settings.py", old=masked, new="")
    assert "Refused" in use(shop, "edit_file", path="copy.py", new=masked)
    assert "Refused" in use(shop, "run_command", command=f"echo '{masked}' > copy.py")
    use(shop, "edit_file", path="settings.py", old="port = 80", new="port = 81")
    use(shop, "run_command", command="cat settings.py")
    assert (shop / "settings.py").read_text() == content.replace("port = 80", "port = 81")
    assert not (shop / "copy.py").exists()
    assert not any(secret in request.text for request in model.requests for secret in (password, *body))


@pytest.mark.daemon
def test_a_command_is_bounded_and_is_an_agent_s(naseem, model, use):
    shop = known_project(naseem, {})
    use(shop, "run_command", command="env > env.txt")
    tokens = [naseem.read(f"run/{name}.token") for name in ("agent", "owner", "dashboard")]
    assert not any(secret in (shop / "env.txt").read_text() for secret in (model.key, *tokens))
    assert "not an agent" in use(shop, "run_command", command=f"{COMMAND} approve 1")

    (naseem.data / "lessons.md").write_text("- Never run `touch`. (Stop the agent first.)\n")
    assert "Never run `touch`" in use(shop, "run_command", command="cd . && touch stopped")
    assert not (shop / "stopped").exists()

    output = use(shop, "run_command", command="seq 2000000")
    assert output.startswith("1\n2\n") and output.endswith("\n2000000") and len(output) < 13_000
    assert use(shop, "run_command", command="cat; echo once >> count; exit 3") == "Exit code 3."
    assert (shop / "count").read_text() == "once\n"

    model.script(Reply(calls=[("read_file", {"path": "missing.py"})]), "Done.")
    session = naseem.json("ask", "Read it", cwd=shop)["session"]
    with naseem.web() as web:
        assert "Tried twice" in web.get(f"/chat/{session}/").text

    configure(naseem, "chat_command_seconds = 1")
    assert use(shop, "run_command", command=SLEEP) == "warming up\nTimed out after 1 seconds."
    process = sleeper(shop)
    eventually(lambda: is_gone(process))
