from playwright.sync_api import expect

from tests.model_server import ModelServer, Reply
from tests.studio.test_personas import SAMPLE


def test_choosing_and_testing_a_model(naseem, model, page):
    toast = page.locator("#toast")
    page.goto("/")
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("link", name="Model").click()
    page.get_by_label("Provider").select_option("openai")
    page.get_by_label("Model name").fill("gpt-4o-mini")
    page.get_by_label("Address").fill(model.url)
    page.locator("[name=key]").fill(model.key)
    model.script(Reply(status=401), {"word": "hello"}, Reply(calls=[("ping", {})]))
    page.get_by_role("button", name="Test").click()
    expect(toast).to_contain_text("refused the key")
    page.get_by_role("button", name="Test").click()
    expect(toast).to_contain_text("It works")
    expect(page.locator("#spend")).to_contain_text("1 failed")
    expect(page.locator("[name=key]")).to_have_value("")

    holders = [
        path for path in naseem.data.rglob("*") if path.is_file() and model.key.encode() in path.read_bytes()
    ]
    assert holders == [naseem.data / "run/model.key"] and holders[0].stat().st_mode & 0o077 == 0
    assert model.key not in page.content() + naseem("doctor") + naseem("model")

    elsewhere = ModelServer()
    elsewhere.script({"word": "hello"}, Reply(calls=[("ping", {})]))
    page.get_by_label("Address").fill(elsewhere.url)
    page.get_by_role("button", name="Test").click()
    expect(page.locator("#spend")).to_contain_text("5 calls")
    elsewhere.stop()
    assert model.key not in str(elsewhere.requests[0].headers)
    assert "could not connect" in naseem.fails("model", "test")

    page.get_by_role("button", name="Turn off").click()
    expect(toast).to_contain_text("The model is off")
    assert not holders[0].exists()


def test_a_persona_and_the_studio_from_the_dashboard(naseem, page):
    page.goto("/")
    page.get_by_role("link", name="Personas").click()
    page.get_by_label("Name").fill("Aria")
    page.get_by_label("Template").select_option("writer")
    page.get_by_role("button", name="Create persona").click()
    page.get_by_label("Add to Custom instructions").fill("Sign as <b>A</b>")
    page.keyboard.press("Enter")
    expect(page.locator("#part-custom-instructions")).to_contain_text("Sign as <b>A</b>")
    page.get_by_text("Train Soul and Voice").click()
    page.get_by_label("Sample writing").fill(SAMPLE)
    page.get_by_role("button", name="Train").click()
    expect(page.locator("#part-voice")).to_contain_text("exclamation")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#part-voice")).to_contain_text("everyday words")

    page.get_by_role("link", name="Settings").click()
    page.get_by_role("link", name="Studio").click()
    page.get_by_label("Summary").fill("Posts are three sentences")
    page.get_by_role("button", name="Add note").click()
    page.locator("#notes").get_by_role("button", name="Pin").click()
    expect(page.locator("#notes .row")).to_contain_text("Pinned")
    page.locator("#notes").get_by_role("button", name="Delete").click()
    expect(page.locator("#notes .row")).to_have_count(0)
    page.get_by_role("group", name="Risk tolerance").get_by_role("button", name="Low").click()
    expect(page.locator("#policy-risk_tolerance")).to_contain_text("unless it only reads")
    assert "Risk tolerance: low" in naseem("context", "--persona", "Aria")

    page.get_by_role("button", name="Make guest link").click()
    guest = page.context.browser.new_page()
    guest.goto(page.get_by_label("Guest link").input_value())
    expect(guest.locator("main")).to_contain_text("Sign as <b>A</b>")
    page.get_by_role("button", name="Show policies").click()
    expect(page.get_by_role("button", name="Hide policies")).to_be_visible()
    guest.reload()
    expect(guest.locator("main")).to_contain_text("Risk tolerance: low")
    page.get_by_role("button", name="Revoke").click()
    expect(page.locator("#toast")).to_contain_text("Revoked")
    assert guest.reload().status == 401
    guest.close()
