import itertools

import pytest

from tests.harness import answer

FACTS = {
    17: ("Oh, my name is Ines by the way. Now fix the footer.", "Ines"),
    58: ("That install failed because we use pnpm in this repo, not npm.", "pnpm"),
    96: ("From now on, always show me the diff before you commit.", "diff"),
    141: ("Remember that the ledger export must be ready by the 3rd of each month.", "ledger"),
    183: ("Give me the command for zsh. My laptop runs Fedora.", "Fedora"),
}
CHATTER = [
    "Why is the {} page so slow today?",
    "ok thanks, now do the same for {}",
    "The {} test is failing again, can you look?",
    "I'm halfway through the {} refactor, back in ten minutes",
    "ERROR 2026-03-01 12:00:07 {} worker: connection reset, will always retry\nwhat does this mean?",
    "We need to finish the {} form before lunch.",
    "ugh, I never know where the {} styles come from",
    "Rename the {} helper and rerun the tests.",
    "The {} endpoint returns 500 when the list is empty.",
    "Skip the {} checks for now.",
    "```\n// we always cache {} here\nconst ttl = 60;\n```\nIs this still needed?",
    "Looks good. Commit the {} change and push it.",
    "I just merged the {} branch and CI is still running.",
    "Maybe we should move {} to its own service?",
    "Make the {} button a bit bigger, it's hard to hit.",
]
AREAS = [
    "cart",
    "login",
    "search",
    "profile",
    "billing",
    "upload",
    "report",
    "admin",
    "signup",
    "inbox",
    "map",
    "feed",
    "help",
    "order",
]


def jot(naseem, text, cwd):
    naseem("note", text, cwd=cwd)
    naseem("wait")
    return naseem.json("notes")[-1]


@pytest.mark.parametrize("by_meaning", [False, True])
def test_five_facts_among_two_hundred_turns_of_chatter(make_naseem, request, by_meaning):
    naseem = make_naseem(request.getfixturevalue("embeddings") if by_meaning else None)
    app = naseem.project()
    agent = naseem.conversation(app)
    agent.start()
    chatter = (line.format(area) for area, line in itertools.product(AREAS, CHATTER))
    for number in range(200):
        agent.write(
            FACTS[number][0] if number in FACTS else next(chatter), "Done. I will always run the linter."
        )
    agent.hook("Stop")
    naseem("wait")

    assert len(naseem.json("inbox")) <= 2
    notes = [note for note in naseem.json("notes") if note["outcome"] != "proposed"]
    assert [note["outcome"] for note in notes] == ["added"] * 5, notes
    assert [note["scope"] for note in notes] == ["user", "project", "principle", "project", "general"]
    briefing = naseem.context(app)
    assert all(word in briefing for _, word in FACTS.values())
    assert "footer" not in briefing and "install failed" not in briefing


def test_a_correction_is_not_dropped_and_a_profile_note_loses_nothing(naseem):
    app = naseem.project()
    naseem("remember", "The import timeout is 30 seconds.", cwd=app)
    assert jot(naseem, "Set the import timeout to 5 seconds for now.", app)["outcome"] == "dropped"
    assert jot(naseem, "Bumped the import timeout to 90 seconds.", app)["outcome"] in ("replaced", "proposed")

    naseem("remember", "The export limit is 500 rows.", cwd=app)
    naseem.conversation(app).say("Your test is wrong, the export limit is 800 rows.")
    assert "800 rows" in naseem.context(app) and "500 rows" not in naseem.context(app)

    jot(naseem, "User's name is Dana and prefers short answers.", app)
    assert "Name: Dana\n" in naseem.read("USER.md") and "short answers" in naseem.read("AGENT.md")


def test_keeping_a_dropped_note_teaches_the_filer(naseem):
    app = naseem.project()
    dropped = jot(naseem, "Benchmark run finished in 41 seconds on the small corpus.", app)
    assert dropped["outcome"] == "dropped"
    with naseem.web() as web:
        assert "naseem:done" in answer(web.post(f"/notes/{dropped['id']}/keep/"))
    assert (
        jot(naseem, "Benchmark run finished in 300 seconds on the large corpus.", app)["outcome"] != "dropped"
    )
    assert jot(naseem, "Fixed the typo in the header.", app)["outcome"] == "dropped"


def test_a_move_teaches_the_filer_until_it_is_undone(naseem):
    app = naseem.project()
    assert jot(naseem, "Meeting notes are kept in Notion.", app)["scope"] == "project"
    [hit] = naseem.json("search", "Notion", "--in", "memory", cwd=app)["hits"]
    with naseem.web() as web:
        assert "naseem:done" in answer(web.post(f"/entries/{hit['id']}/move/", data={"project": ""}))
    move = naseem.json("changes")[0]["id"]
    assert jot(naseem, "Meeting agendas are kept in Notion.", app)["scope"] == "general"
    naseem("undo", move, "--force")
    assert jot(naseem, "Meeting recordings are kept in Dropbox.", app)["scope"] == "project"


@pytest.mark.parametrize(("verdict", "then"), [("skip", []), ("approve", ["added"])])
def test_an_answer_in_the_inbox_settles_the_next_like_it(naseem, verdict, then):
    agent = naseem.conversation(naseem.project())
    agent.hook("UserPromptSubmit", prompt="We always build the wiki with Sphinx.", source="sdk")
    agent.hook("Stop")
    naseem("wait")
    [proposal] = naseem.json("inbox")
    naseem(verdict, proposal["id"])
    agent.say("We always build the blog with Sphinx.")
    assert [note["outcome"] for note in naseem.json("notes")[1:]] == then


def test_undoing_filings_stops_more_of_their_kind(naseem):
    app = naseem.project()
    for box in ("red", "green", "blue"):
        if jot(naseem, f"The {box} fixture is kept in the scratch folder.", app)["outcome"] == "added":
            naseem("undo", naseem.json("changes")[0]["id"])
    assert naseem.json("notes")[0]["outcome"] == "added"
    assert jot(naseem, "The yellow fixture is kept in the scratch folder.", app)["outcome"] == "dropped"
    assert jot(naseem, "The API is written in Go.", app)["outcome"] == "added"
