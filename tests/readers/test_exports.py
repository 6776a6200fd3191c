import io
import json
import zipfile

import pytest
from playwright.sync_api import expect

from agents.readers import exports
from history.conversations import recent_conversations
from tests.readers.conftest import NEW_YEAR, stored


def chatgpt(id, *said):
    """Each is a role and a content, or the text of one; then any other fields of the message."""
    mapping, parent = {"root": {"message": None, "parent": None}}, "root"
    for place, (role, content, *more) in enumerate(said):
        content = {"content_type": "text", "parts": [content]} if isinstance(content, str) else content
        message = {"id": f"{id}-{place}", "author": {"role": role}, "content": content, "create_time": None}
        mapping[message["id"]] = {"message": message | dict(*more), "parent": parent}
        parent = message["id"]
    return {
        "id": id,
        "title": f"On {id}",
        "create_time": NEW_YEAR,
        "mapping": mapping,
        "current_node": parent,
    }


def claude_ai(id, prompt, *blocks):
    asked = {
        "uuid": f"{id}-0",
        "sender": "human",
        "text": prompt,
        "attachments": [{"extracted_content": "PDF"}],
    }
    answer = {"uuid": f"{id}-1", "sender": "assistant", "text": "not supported", "content": blocks}
    return {"uuid": id, "name": "", "created_at": "2026-01-01T00:00:00Z", "chat_messages": [asked, answer]}


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return packed.getvalue()


TEA = chatgpt("tea", ("user", "How long does sencha steep?"), ("assistant", "One minute."))
RICE = chatgpt("rice", ("user", "And basmati?"), ("assistant", "Twelve."))


def test_only_what_was_typed_and_shown_comes_from_chatgpt(naseem):
    talk = chatgpt(
        "plot",
        ("user", {"content_type": "user_editable_context", "user_instructions": "Be terse"}),
        ("user", "Hidden", {"metadata": {"is_visually_hidden_from_conversation": True}}),
        (
            "user",
            {"content_type": "multimodal_text", "parts": [{"asset_pointer": "file://a"}, "Plot \ud83d"]},
        ),
        ("assistant", {"content_type": "thoughts", "thoughts": [{"content": "A bar chart."}]}),
        ("assistant", {"content_type": "code", "text": "plot()"}, {"recipient": "python"}),
        ("tool", {"content_type": "execution_output", "text": "<Figure>"}),
        ("assistant", {"content_type": "hologram"}),
        ("assistant", "Done.\ue200cite\ue202turn0search1\ue201"),
    )
    abandoned = {
        "id": "x",
        "author": {"role": "user"},
        "content": {"content_type": "text", "parts": ["Plto"]},
    }
    talk["mapping"]["x"] = {"message": abandoned, "parent": "plot-1"}
    (naseem.home / "conversations.json").write_text(json.dumps([talk, {"mapping": 3}, TEA]))
    assert naseem.json("import", "conversations.json") == {"sessions": 2, "messages": 7, "skipped_lines": 1}
    assert sorted(stored("prompt")) == ["How long does sencha steep?", "Plot ?"]
    assert {"A bar chart.", "plot()", "<Figure>", "Done."} < set(stored())
    assert {(each.agent, each.title) for each in recent_conversations()} == {
        ("chatgpt", "On plot"),
        ("chatgpt", "On tea"),
    }
    assert "“hologram”" in naseem.run("doctor", check=False).stdout


def test_claude_ai_and_a_later_export_that_holds_the_first(naseem):
    blocks = [
        {"type": "thinking", "thinking": "Green tea."},
        {"type": "tool_use", "name": "web_search", "input": {"query": "sencha"}},
        {"type": "tool_result", "content": [{"type": "text", "text": "70 degrees"}]},
        {"type": "text", "text": "One minute."},
    ]
    tea, rice = claude_ai("tea", "Sencha?", *blocks), claude_ai("rice", "Basmati?", blocks[-1])
    (naseem.home / "first.zip").write_bytes(zipped({"conversations.json": [tea, rice], "users.json": []}))
    naseem("import", "first.zip")
    naseem("forget", "session:rice")
    (naseem.home / "second.zip").write_bytes(zipped({"data/conversations.json": [tea, rice]}))
    assert naseem.json("import", "second.zip")["messages"] == 0
    assert stored() == ["Sencha?", "Green tea.", "query: sencha", "70 degrees", "One minute."]
    assert naseem.json("search", "sencha", "--everywhere", "--agent", "claude-ai")["hits"]


@pytest.mark.parametrize(
    "files",
    [
        {"it": zipped({"conversations-000.json": [TEA], "conversations-001.json": [RICE], "chat.html": b""})},
        {"it": zipped({"x/Conversations_1.zip": zipped({"conversations.json": [TEA, RICE]})})},
        {"it": json.dumps([TEA, RICE], indent=2).encode("utf-16")},
        {"it": json.dumps([TEA, RICE]).encode("utf-8-sig")},
        {f"it/conversations-{n}.json": json.dumps([each]).encode() for n, each in enumerate([TEA, RICE])},
    ],
    ids=["in parts", "zip of zips", "utf-16", "marked", "unpacked"],
)
def test_an_export_is_taken_as_it_came(naseem, files, monkeypatch):
    monkeypatch.setattr(exports, "CHUNK", 7)
    for name, content in files.items():
        (naseem.home / name).parent.mkdir(exist_ok=True)
        (naseem.home / name).write_bytes(content)
    assert naseem.json("import", "it") == {"sessions": 2, "messages": 4, "skipped_lines": 0}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a list of conversations"),
        (b"<html>", "not a list of conversations"),
        (b"[]", "holds no conversations"),
        (b'[{"name": "x"}]', "no export of ChatGPT or Claude.ai"),
        (zipped({"photo.png": b""}), "holds no conversations.json"),
        (zipped({"conversations.json": [TEA]})[:-30], "damaged or cut short"),
        (
            json.dumps([TEA, RICE, TEA, RICE]).encode()[:-30],
            "only in part: its JSON is damaged or cut short. New: 2",
        ),
    ],
    ids=range(7),
)
def test_what_is_wrong_with_a_file_is_named(naseem, content, cause):
    (naseem.home / "export").write_bytes(content)
    assert cause in naseem.fails("import", "export")
    assert "There is no file missing.zip" in naseem.fails("import", "missing.zip")


def test_an_export_yields_proposals_at_most(naseem):
    said = ("user", "My name is Dana. From now on, always answer me in French.")
    (naseem.home / "it").write_text(json.dumps([chatgpt("me", said, ("assistant", "Entendu."))]))
    naseem("import", "it")
    naseem("wait")
    assert "French" in str(naseem.json("inbox")) and "French" not in naseem("context")


def test_an_export_is_imported_in_the_dashboard(naseem, page):
    page.goto("/history/")
    page.locator("#import summary").click()
    for name, content, said in [
        ("notes.txt", b"hello", "notes.txt cannot be imported"),
        ("export.zip", zipped({"conversations.json": [TEA, RICE]}), "New: 2 conversations, 4 messages."),
    ]:
        page.get_by_label("Export file").set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": content}
        )
        page.get_by_role("button", name="Import").click()
        expect(page.locator("#toast")).to_contain_text(said)
    page.get_by_role("link", name="On tea").click()
    expect(page.locator("main")).to_contain_text("How long does sencha steep?")
