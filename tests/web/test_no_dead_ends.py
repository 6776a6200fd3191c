"""Whatever was done can be taken back or gone on from, and the pages say what is so."""

import html
import re
import shutil
import string

import pytest

from tests.harness import answer


@pytest.fixture
def web(naseem):
    with naseem.web() as client:
        yield client


def done(response):
    return answer(response)["naseem:done"]


def add_skill(folder, name, description="Does one thing.", body="Do it."):
    (folder / name).mkdir(parents=True)
    (folder / name / "SKILL.md").write_text(f"---\nname: {name}\ndescription: {description}\n---\n{body}\n")


def slips(word):
    for at in range(1, len(word)):
        yield word[:at] + word[at + 1 :]
        yield word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :]
        for letter in string.ascii_lowercase[at % 7 :: 7] + "5":
            yield from (word[:at] + letter + word[at + 1 :], word[: at + 1] + letter + word[at + 1 :])


def test_search_forgives_any_one_slip(naseem):
    from core.text.spelling import forgiving
    from memory.search import search_documents
    from skills import library

    words = ["production", "environment", "configuration", "notifications", "queue", "cities", "running"]
    near = "product produce environ configure notify notice quest cite runner"
    (naseem.data / "memory.md").write_text("".join(f"- About {each}\n" for each in (*words, near)))
    for number, word in enumerate((*words, near)):
        add_skill(naseem.data / "skills", f"s{number}", body=f"About {word}")
    naseem.open()
    skills = [library.named(f"s{number}") for number in range(len(words) + 1)]
    for number, word in enumerate(words):
        for typed in set(slips(word)) - set(near.split()):
            assert f"About {word}" in [hit.entry.text for hit in search_documents(typed)], typed
            assert forgiving(typed, [*words, near])(word), typed
            assert f"s{number}" in [skill.name for skill in library.search(typed, skills)], typed


def test_the_lessons_page_forgives_a_slip(naseem, web):
    naseem("lessons", "add", "Never migrate the production database", "--everywhere")
    naseem("lessons", "add", "Use pnpm, not npm", "--everywhere")
    page = web.get("/lessons/?q=produciton+databse").text
    assert "Never migrate" in page and "Use pnpm, not npm</" not in page


def test_historys_hits_page_on_without_gaps_or_repeats(naseem, web):
    project = naseem.project()
    for number in range(25):
        conversation = naseem.conversation(project)
        for turn in range(3):
            conversation.write(f"why is the kiln {number} cold on day {turn}", "It was off.")
    naseem("ingest")
    pages = [web.get(f"/history/?q=kiln&page={number}").text for number in (1, 2, 3)]
    hits = [id for page in pages for id in re.findall(r'id="hit-(\w+)"', page)]
    assert len(hits) == len(set(hits)) == 75 and [">Next<" in page for page in pages] == [True, True, False]


def test_a_kept_note_goes_where_it_is_put_and_undo_returns_it(naseem, web):
    naseem.context(naseem.project())
    naseem("note", "running the tests again now")
    naseem("wait")
    for place, file in (({"project": 1}, "app/naseem/memory.md"), ({"scope": "general"}, "to memory.md")):
        kept = done(web.post("/notes/1/keep/", data=place))
        assert kept["message"].endswith(file) and "naseem:failed" in answer(web.post("/notes/1/keep/"))
        web.post(kept["undo"])
        assert "running the tests" in web.get("/recent/not-filed/").text


def test_a_skills_review_follows_undo_and_approve_all_passes_it_over(naseem, web):
    add_skill(naseem.home / "pack", "aaa")
    naseem("skills", "import", naseem.home / "pack")
    (naseem.data / "memory.md").write_text("- The port is 80\n" * 2)
    opened = web.post("/tidy/memory/").headers["HX-Redirect"]
    assert "Remove" not in opened and "aaa" not in web.get(opened).text and "port" in web.get(opened).text
    assert "Left unmarked: 1" in done(web.post("/inbox/mark-all/9/", data={"choice": "approve"}))["message"]
    assert "naseem:failed" in answer(web.post("/inbox/apply/", data={"seen": "2 0"}))
    assert done(web.post("/inbox/apply/", data={"seen": "1 0"}))["message"] == "1 applied."
    assert "Show all 1" in web.get("/inbox/?kind=merge").text

    for choice, shown in (("approve", "Approved."), ("skip", "Skipped.")):
        settled = done(web.post("/skills/review/1/settle/", data={"choice": choice}))
        assert shown in web.get("/skills/review/1/").text
        assert "back in the Inbox" in done(web.post(settled["undo"]))["message"]
        assert "Approve and add" in web.get("/skills/review/1/").text and "aaa" not in naseem("skills")

    naseem("skip", 1)
    assert "aaa" in web.get("/inbox/skipped/").text and "back in the Inbox" in naseem("skip", 1, "--undo")
    naseem("approve", 1)
    restore = f"/settings/backups/{naseem.json('backups')[0]['name']}/restore/"
    assert (
        "skills/aaa/SKILL.md. Files that are deleted: 1"
        in answer(web.post(restore))["naseem:ask"]["question"]
    )
    web.post(f"{restore}?confirmed")
    assert "aaa" not in naseem("skills")
    assert "already as in that backup" in done(web.post(restore))["message"]


def test_a_project_can_be_removed_and_returns_when_it_is_worked_in(naseem, web):
    project = naseem.project("shop")
    naseem("remember", "The queue is RabbitMQ", "--scope", "project", cwd=project)
    removed = done(web.post("/projects/1/remove/", data={"value": "true"}))
    assert "shop" not in web.get("/memory/").text and "RabbitMQ" in (project / "naseem/memory.md").read_text()
    web.post(removed["undo"])
    assert "RabbitMQ" in web.get("/memory/").text
    web.post("/projects/1/remove/", data={"value": "true"})
    assert "RabbitMQ" in naseem.conversation(project).start() and "RabbitMQ" in web.get("/memory/").text

    shutil.rmtree(project)
    page = html.unescape(web.get("/projects/1/").text)
    assert "cannot be found" in page and "Nothing known here yet" not in page


def test_a_commit_shows_its_dates_and_can_be_deleted(naseem, web):
    project = naseem.project()
    naseem.conversation(project).say("why is the kiln cold", "It was off.")
    naseem("add", "-L", "2", cwd=project)
    naseem("commit", "-m", "The kiln was off", cwd=project)
    url = f"/history/commits/{naseem.json('log', cwd=project)[0]['hash']}/"
    assert len(re.findall(r"\d{4}, \d\d:\d\d", web.get(url).text)) == 3
    web.post(*answer(web.post(f"{url}delete/"))["naseem:ask"]["choices"].values())
    assert naseem.json("log", cwd=project) == [] and naseem.json("sessions", cwd=project)


def test_what_agents_are_told_is_shown_for_the_chosen_agent(naseem, web):
    project = naseem.project()
    naseem("remember", "The queue is RabbitMQ", "--scope", "project", cwd=project)
    (project / "CLAUDE.md").write_text("- The queue is RabbitMQ\n")
    told = {agent: web.get(f"/briefing/?project=1&agent={agent}").text for agent in ("claude", "codex")}
    assert "RabbitMQ" in told["codex"] and "RabbitMQ" not in told["claude"]


def test_a_key_is_not_called_saved_for_another_address(web):
    fields = {"provider": "openai", "name": "small", "url": "http://127.0.0.1:1/v1"}
    web.post("/settings/model/save/", data=fields | {"key": "made-up"})
    assert "Saved. Type to replace" in web.get("/settings/model/").text
    moved = done(web.post("/settings/model/save/", data=fields | {"url": "http://127.0.0.1:2/v1"}))
    assert "not used" in moved["message"] and "Saved. Type" not in web.get("/settings/model/").text


def test_no_action_fails_on_missing_or_absurd_fields(naseem, web):
    from django.urls import get_resolver

    def routes(patterns, above=""):
        for each in patterns:
            inner = getattr(each, "url_patterns", None)
            yield from routes(inner, f"{above}{each.pattern}") if inner else [f"/{above}{each.pattern}"]

    naseem.context(naseem.project())
    names = [
        "text",
        "key",
        "path",
        "value",
        "project",
        "scope",
        "choice",
        "kind",
        "name",
        "page",
        "q",
        "first",
    ]
    for route in routes(get_resolver().url_patterns):
        for nonsense in ("1", "9" * 30):
            url = re.sub(r"<.*?>", nonsense, route)
            for value in ("", "~thesis", "a\0b", "9" * 30, "²"):
                fields = dict.fromkeys(names, value)
                assert web.post(url, data=fields).status_code < 500, (url, value)
                assert web.get(url, params=fields).status_code < 500, (url, value)
