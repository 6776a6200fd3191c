import threading

from playwright.sync_api import expect

from tests.chat.steps import begin, call, ended, known_project, say
from tests.model_server import Reply

PLAN = [
    {"persona": "aria", "task": "Write the Telegram post about the sale"},
    {"persona": "Marcus", "task": "Save the post as post.md"},
]
NOTE = {
    "kind": "preference",
    "summary": "Telegram posts are three sentences",
    "detail": "Asked for the sale.",
}


def background(request):
    """The extractor, and the keeper of a persona's summary."""
    assert not request.tools
    return {"notes": [NOTE]} if "already_kept" in request.text else {"summary": [], "rules": []}


def in_order(model, *replies):
    """Background calls come between a run's own, so they must not draw on its script."""
    waiting = list(replies)
    model.otherwise = lambda request: waiting.pop(0) if request.tools else background(request)


def test_a_plan_is_shown_live_and_shapes_the_next_one(naseem, model, page):
    shop = known_project(naseem, {})
    for name in ("Aria", "Marcus"):
        naseem("personas", "add", name)
    with (naseem.data / "personas" / "Aria.md").open("a") as file:
        file.write("\n- Wrote the winter campaign\n")
    hold = threading.Event()
    in_order(
        model,
        call("run_plan", steps=PLAN),
        Reply("Spring is here. Prices are down. Come in.", hold=hold),
        call("edit_file", path="post.md", new="Spring is here.\n"),
        "Saved it.",
        "The post is ready.",
        call("run_plan", steps=PLAN[:1]),
        Reply(status=500),
    )
    begin(page, "A Telegram post for the sale, three sentences", project="shop", kind="Orchestrate")

    aria, marcus = page.locator(".task").first, page.locator(".task").nth(1)
    expect(aria).to_contain_text("Spring is here.")
    expect(aria).to_contain_text("Working")
    expect(marcus).to_contain_text("To do")
    hold.set()
    marcus.get_by_role("button", name="Allow").click()
    exchange = ended(page, 1)
    expect(marcus).to_contain_text("Saved it.")
    expect(exchange).to_contain_text("The post is ready.")
    assert (shop / "post.md").read_text() == "Spring is here.\n"

    planner, as_aria, as_marcus, *_ = (request for request in model.requests if request.tools)
    assert "edit_file" not in planner.tools
    assert "winter campaign" in as_aria.system and "winter campaign" not in as_marcus.system
    assert "Prices are down." in as_marcus.last
    expect(exchange.locator(".filed")).to_contain_text(NOTE["summary"])
    naseem("wait")
    assert "Telegram post about the sale" in naseem.read("personas/Aria.md")

    say(page, "Another one for the summer")
    expect(ended(page, 2, "failed").locator(".task")).to_contain_text("Failed")
    naseem("wait")
    planners = [request for request in model.requests if "run_plan" in request.tools]
    assert NOTE["summary"] in planners[-1].system and NOTE["summary"] not in planners[0].system
    assert sum("already_kept" in request.text for request in model.requests) == 1


def test_a_faulty_plan_goes_back_to_the_planner(provider, naseem, model):
    assert "none yet" in naseem.fails("ask", "--orchestrate", "Write a post")
    naseem("personas", "add", "Aria")
    in_order(
        model,
        call("run_plan", steps=PLAN),
        call("run_plan", steps=["Aria writes"]),
        call("run_plan", steps=PLAN[:1]),
        "A post.",
        "Here is the post.",
    )
    assert naseem("ask", "--orchestrate", "Write a post") == "Here is the post.\n"
    assert "no persona “Marcus”" in model.requests[1].last
    assert "needs a persona and a task" in model.requests[2].last
    assert {request.provider for request in model.requests} == {provider}
