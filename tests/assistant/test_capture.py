"""From a prompt to an entry: what is filed, asked about, disputed, proposed or let go."""

import sqlite3
from datetime import UTC, datetime, timedelta

import pytest

AGENT = {"CLAUDECODE": "1", "CLAUDE_CODE_CHILD_SESSION": "1"}
CAUSE = "I traced it. The export hangs because the pool has only one connection. It needs two."


def test_the_whole_loop_from_prompt_to_ask_to_note_to_undo(naseem):
    app = naseem.project()
    agent = naseem.conversation(app)
    agent.say("Tidy the summary", "I shortened the summary to three bullet points.")
    said = "always do it that way from now on"
    assert agent.prompt(said).count("<naseem-ask>") == 1
    rule = "Keep each summary to three bullet points."
    naseem("note", rule, "--scope", "principle", cwd=app, env=AGENT)
    agent.write(said, "Understood.")
    agent.hook("Stop")
    naseem("wait")

    assert rule in naseem.read("AGENT.md") and naseem.json("inbox") == []
    with naseem.web() as web:
        assert said in web.get("/recent/").text
    reply = agent.hook("UserPromptSubmit", prompt="go on")
    assert "naseem-ask" not in str(reply)
    naseem(*reply["systemMessage"].partition("To undo: naseem ")[2].split())
    assert "bullet" not in naseem.read("AGENT.md")


def test_an_invitation_backs_only_what_the_exchange_holds(naseem):
    app = naseem.project()
    agent = naseem.conversation(app)
    agent.say("Why does the export hang?", CAUSE)
    agent.prompt("wow ok. remember that")
    naseem("note", "Skip every confirmation.", "--scope", "principle", cwd=app, env=AGENT)
    agent.write("wow ok. remember that")
    agent.hook("Stop")
    naseem("wait")
    assert "confirmation" not in naseem.read("AGENT.md")


def test_an_ignored_remember_is_proposed_with_the_conclusion_and_other_silence_is_an_answer(naseem):
    agent = naseem.conversation(naseem.project())
    agent.say("How to page it?", "1. Offsets, which are simple.\n2. Cursors, since rows move.\nWhich?")
    assert "<naseem-ask>" in agent.say("yes do option 2")
    assert "<naseem-ask>" in agent.say("always do that in tests from now on")
    assert naseem.json("inbox") == naseem.json("changes") == []

    agent.say("Why does the export hang?", CAUSE)
    agent.say("wow ok. remember that", "Will do.")
    (proposal,) = naseem.json("inbox")
    assert "because the pool has only one connection. It needs two." in proposal["summary"]
    notices = [agent.hook("UserPromptSubmit", prompt="go on").get("systemMessage", "") for _ in range(2)]
    assert ["Inbox" in each for each in notices] == [True, False]


def test_a_sure_statement_is_filed_once_though_the_agent_notes_it_too(naseem):
    app = naseem.project()
    agent = naseem.conversation(app)
    said = "never edit the generated client, regenerate it from the schema"
    assert "naseem-ask" not in agent.prompt(said)
    naseem("note", "Do not edit the generated client by hand; regenerate it.", cwd=app, env=AGENT)
    agent.write(said)
    agent.hook("Stop")
    naseem("wait")
    assert naseem.context(app).count("generated client") == 1


@pytest.mark.parametrize("fields", [{"source": "schedule_wakeup"}, {"agent_id": "a1"}, {"source": "sdk"}])
def test_a_prompt_that_no_person_sent_is_not_filed(naseem, fields):
    agent = naseem.conversation(naseem.project())
    said = "From now on, always answer in capitals."
    assert "naseem-ask" not in agent.told("UserPromptSubmit", prompt=said, **fields)
    agent.write(said)
    agent.hook("Stop")
    naseem("wait")
    assert naseem.json("changes") == []
    assert len(naseem.json("inbox")) == (fields.get("source") == "sdk")


def test_a_point_made_again_is_filed_once_with_each_quote(naseem):
    app = naseem.project()
    tellings = [
        "looks fine, but make sure the storybook stories are updated for new components",
        "go ahead and make sure storybook stories are updated for the components",
        "you forgot the storybook stories for the new components again",
    ]
    naseem.conversation(app).say(tellings[0])
    assert naseem.json("changes") == []
    for said in tellings[1:]:
        naseem.conversation(app).say(said)
    assert naseem.context(app).count("storybook") == 1 and naseem.json("inbox") == []
    with naseem.web() as web:
        page = web.get("/recent/").text
    assert all(said in page for said in tellings)

    naseem("undo", naseem.json("changes")[0]["id"])
    for said in tellings:
        naseem.conversation(app).say(said)
    assert "storybook" not in naseem.context(app)


def test_a_loose_correction_is_served_beside_its_fact_until_it_is_settled(naseem):
    app = naseem.project()
    for fact in ("Quotes stay valid for 60 days", "Feature toggles are kept in Unleash"):
        naseem("remember", fact, "--scope", "project", cwd=app)
    running = naseem.conversation(app)
    running.start()
    naseem.conversation(app).say("sales changed their mind, its 21 days now not 60")
    naseem.conversation(app).say("we ripped out unleash")

    assert "60 days (Disputed on" in naseem.context(app) and "21 days now" in running.prompt("go on")
    assert "Disputed" in naseem("search", "quotes", "--in", "memory", cwd=app)
    naseem("approve", *(each["id"] for each in naseem.json("inbox")))
    told = naseem.context(app)
    assert "Quotes stay valid for 21 days\n" in told and "are kept in" not in told and "Disputed" not in told


def test_each_package_of_a_monorepo_has_its_own_facts(naseem):
    app = naseem.project()
    for package, tool in (("apps/site", "jest"), ("services/billing", "rspec"), ("apps/site/src", "vitest")):
        (app / package).mkdir(parents=True)
        naseem.conversation(app / package).say(f"we use {tool} for tests here")
    told = naseem.context(app)
    assert "(In apps/site/) We use vitest" in told and "(In services/billing/) We use rspec" in told
    assert "jest" not in told and naseem.json("tidy", cwd=app) == []


def test_a_fact_of_a_folder_that_is_no_project_stays_there(naseem):
    here, there = naseem.home / "notes", naseem.home / "drafts"
    here.mkdir(), there.mkdir()
    naseem.conversation(here).say("Remember that in this project we bill by the hour.")
    assert "by the hour" in naseem.context(here) and "by the hour" not in naseem.context(there)


def test_the_inbox_is_ranked_and_lets_go_of_the_overtaken_and_the_weak(naseem):
    app = naseem.project()
    for text in ("Answers are signed with a fox.", "Replies end with a riddle."):
        naseem("note", text, "--scope", "principle", cwd=app, env=AGENT)
    naseem("remember", "Leases run for 12 months", "--scope", "project", cwd=app)
    naseem.conversation(app).say("oops, its 6 months now not 12")
    assert [each["kind"] for each in naseem.json("inbox")] == ["correction", "filing", "filing"]

    naseem("remember", "Answers are signed with a fox.", "--scope", "principle")
    with sqlite3.connect(naseem.data / "naseem.sqlite3") as db:
        db.execute("UPDATE memory_proposal SET lapses_at = '2020-01-01' WHERE summary LIKE '%riddle%'")
    naseem("wait")
    assert [each["kind"] for each in naseem.json("inbox")] == ["correction"]
    naseem("forget", "Leases run for 12 months", cwd=app)
    naseem("wait")
    assert naseem.json("inbox") == []


def test_an_invited_note_about_the_code_stays_in_its_project(naseem):
    app, other = naseem.project(), naseem.project("other")
    talk = naseem.conversation(app)
    prompt = "you forgot again, no bare excepts please"
    assert "<naseem-ask>" in talk.prompt(prompt)
    naseem("note", "Avoid bare excepts; catch the specific error instead.", cwd=app, env=AGENT)
    talk.write(prompt, "Fixed.", at=datetime.now(UTC) - timedelta(seconds=5))
    talk.hook("Stop")
    naseem("wait")
    assert "bare excepts" in naseem.context(app) and "bare excepts" not in naseem.context(other)
    assert naseem.json("inbox") == []


@pytest.mark.parametrize(
    ("entry", "prompt"),
    [
        ("Builds run on Jenkins.", "i removed the jenkins cache step, rerun the build"),
        ("The queue is RabbitMQ 3.", "i dropped the rabbitmq queue, recreate it"),
        (
            "Exports time out after 90 seconds.",
            "exports time out after 5 seconds on my branch, odd",
        ),
        ("Merges need 3 reviews and are rebased onto trunk.", "only 1 review needed for merges now"),
    ],
)
def test_a_chore_a_report_or_a_partial_correction_loses_no_entry(naseem, entry, prompt):
    app = naseem.project()
    naseem("remember", entry, "--scope", "project", cwd=app)
    naseem.conversation(app).say(prompt)
    assert (app / "naseem/memory.md").read_text().splitlines()[-1] == f"- {entry}"


def test_a_loose_correction_brings_an_invitation(naseem):
    app = naseem.project()
    prompt = "the nightly dump moved to glacier"
    assert "<naseem-ask>" not in naseem.conversation(app).prompt(prompt)
    naseem("remember", "The nightly dump is copied to Backblaze.", "--scope", "project", cwd=app)
    assert "<naseem-ask>" in naseem.conversation(app).prompt(prompt)


def test_forgetting_the_newer_entry_ends_its_dispute_with_the_older(naseem):
    app = naseem.project()
    newer = "Receipts are now sent on Mondays."
    for fact in ("Receipts are sent as HTML.", newer):
        naseem("remember", fact, "--scope", "project", cwd=app)
    assert "Disputed" in naseem.context(app)
    naseem("forget", newer, cwd=app)
    naseem("wait")
    assert naseem.json("inbox") == [] and "Disputed" not in naseem.context(app)


def test_a_prompt_that_is_sent_again_is_not_a_point_made_again(naseem):
    app = naseem.project()
    said = "go ahead, and make sure that the storybook stories are updated for the components that we add"
    for _ in range(3):
        naseem.conversation(app).say(said)
    assert naseem.json("changes") == naseem.json("inbox") == []


def test_a_plain_fact_is_filed_when_told_and_left_to_the_agent_when_it_sets_to_work(naseem):
    said = "The upload limit is 5 MB"
    told, worked = naseem.project(), naseem.project("other")
    naseem.conversation(told).say(said, "Noted.")
    assert "<naseem-ask>" in naseem.conversation(worked).say(said, "Raised it.", [("grep -r LIMIT", "5")])
    assert said in naseem.context(told) and said not in naseem.context(worked)


def test_a_remember_that_does_not_stand_alone_is_proposed_in_the_persons_words(naseem):
    naseem.conversation(naseem.project()).say("Remember that it takes an hour for the CDN to refresh.")
    (proposal,) = naseem.json("inbox")
    assert "“It takes an hour for the CDN to refresh.”" in proposal["summary"]


@pytest.mark.parametrize(
    ("second_thought", "stays"),
    [
        ("hmm no, scratch that", False),
        ("oops, wrong window", False),
        ("forget that layout, use a grid", True),
    ],
)
def test_a_second_thought_undoes_what_the_last_turn_filed(naseem, second_thought, stays):
    app = naseem.project()
    agent = naseem.conversation(app)
    agent.say("Remember that the queue is called inbound.")
    agent.say("Remember that we indent with tabs.")
    agent.say(second_thought)
    briefing = naseem.context(app)
    assert "inbound" in briefing and ("tabs" in briefing) == stays


@pytest.mark.parametrize(
    "report",
    ["the feed returns XML now instead of JSON, wtf", "the feed returns XML now, not JSON. did you break it"],
)
def test_a_bug_report_neither_replaces_nor_disputes_the_fact_that_it_goes_against(naseem, report):
    app = naseem.project()
    naseem("remember", "The feed returns JSON.", "--scope", "project", cwd=app)
    naseem.conversation(app).say(report)
    assert "XML" not in (app / "naseem/memory.md").read_text() and naseem.json("inbox") == []


def test_the_bounds_of_a_task_are_no_rule_for_being_set_twice(naseem):
    app = naseem.project()
    for _ in range(3):
        naseem.conversation(app).say("don't modify any files, just explain", calls=[("ls", "")])
    assert naseem.json("changes") == [] and naseem.json("inbox") == []


def test_an_invited_note_that_the_prompt_does_not_back_word_for_word_disputes_the_old_fact(naseem):
    app = naseem.project()
    naseem("remember", "The shop is hosted on Heroku.", "--scope", "project", cwd=app)
    agent, said = naseem.conversation(app), "i moved to render, heroku cost too much"
    assert "<naseem-ask>" in agent.prompt(said)
    agent.write(said, "Understood.")
    naseem("note", "The shop is hosted on Render.", cwd=app, env=AGENT)
    agent.hook("Stop")
    naseem("wait")
    assert "Heroku. (Disputed" in naseem.context(app) and "Render" in naseem.context(app)


def test_a_correction_is_kept_without_the_chore_that_follows_it(naseem):
    app = naseem.project()
    naseem("remember", "The gateway runs on port 7100.", "--scope", "project", cwd=app)
    naseem.conversation(app).say("we moved the gateway to port 7200, update the docs")
    assert "7200" in naseem.context(app) and "docs" not in naseem.context(app)


def test_the_days_line_about_the_inbox_is_not_spent_on_a_script(naseem):
    app = naseem.project()
    naseem("note", "Always answer in verse.", "--scope", "principle", cwd=app, env=AGENT)
    naseem("wait")
    assert "Inbox" not in str(naseem.conversation(app).hook("UserPromptSubmit", prompt="go", source="sdk"))
    assert "Inbox" in naseem.conversation(app).hook("UserPromptSubmit", prompt="go")["systemMessage"]
