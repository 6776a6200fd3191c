"""Local judgement on words alone, as it runs before the embedding model has arrived."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory.judgement.backing import backing
from memory.judgement.correction import CORRECTING, contradiction
from memory.judgement.exchange import Exchange
from memory.judgement.nearest import nearest, relevant
from memory.judgement.points import best_wording
from memory.judgement.profile import assistant_values, profile_values, updated_value
from memory.judgement.relation import compare
from memory.judgement.scope import classify
from memory.judgement.statements import lasting_statements

pytestmark = pytest.mark.usefixtures("words_alone")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("I'm Dana, a nurse in Leeds", {"Name": "Dana", "Work": "nurse", "Location": "Leeds"}),
        ("user's name is Dana", {"Name": "Dana"}),
        ("Name: Dana", {"Name": "Dana"}),
        ("my name is dana and I need help", {"Name": "Dana"}),
        ("Speaks Polish and some German.", {"Languages": "Polish, German"}),
        ("Ich wohne in Graz.", {"Location": "Graz"}),
        ("I'm stuck", {}),
        ("I'm French", {}),
        ("call me when it's done", {}),
        ("I moved to Neovim", {}),
        ("my name is missing from the header", {}),
    ],
)
def test_profile_values(text, values):
    assert profile_values(text) == values


def test_assistant_values():
    assert assistant_values("call yourself Nemo from now on") == {"Name": "Nemo"}
    assert assistant_values("Please be more formal.") == {"Tone": "more formal"}
    assert assistant_values("The error page should be friendly.") == {}


@pytest.mark.parametrize(
    ("label", "known", "text", "value"),
    [
        ("Languages", "English, Urdu", "I also speak French", "English, Urdu, French"),
        ("Languages", "English, Urdu", "I speak English", "English, Urdu"),
        ("Languages", "English, Urdu", "I only speak Urdu", "Urdu"),
        ("Location", "Leeds", "My time zone is GMT", "Leeds (GMT)"),
        ("Location", "Leeds (GMT)", "I moved to Oslo", "Oslo"),
        ("Work", "nurse at St Luke's", "I work at Mercy Hospital now", "nurse at Mercy Hospital"),
        ("Name", "Dana Whitlock", "I'm Dana", "Dana Whitlock"),
    ],
)
def test_a_part_of_a_line_leaves_the_rest(label, known, text, value):
    assert updated_value(label, known, text) == value


@pytest.mark.parametrize(
    ("old", "new", "relation"),
    [
        ("Sessions expire after 24 hours.", "A session lasts one day.", "same"),
        ("The lock timeout is 30 seconds.", "The lock timeout is 60 seconds.", "replaces"),
        ("We use Mocha for tests.", "Tests now run on Jest.", "replaces"),
        ("Signups require confirmation.", "Signups no longer require confirmation.", "replaces"),
        ("The staging port is 8080.", "The production port is 80.", "distinct"),
        ("We support Danish.", "We support Korean.", "distinct"),
        ("Never edit build/.", "Never edit gen/.", "distinct"),
        ("Snapshot 0017 must never be deleted.", "Snapshot 0031 must never be deleted.", "distinct"),
        ("Queue q1 belongs to team Green.", "Queue q2 belongs to team Pink.", "distinct"),
        ("We must support Ruby 3.2.", "We must support Ruby 3.3.", "distinct"),
        ("Never restart shard 4.", "Never restart shard 9.", "distinct"),
        ("Ruby 3.2 is required.", "Ruby 3.3 is required.", "replaces"),
        ("Receipts are sent as HTML.", "Receipts are now sent on Mondays.", "unsure"),
        ("Drafts are kept for 60 days.", "legal says its 10 days now not 60", "unsure"),
        ("Incidents are escalated in PagerDuty.", "we got rid of pagerduty", "unsure"),
        ("The project needs Ruby 3.2.", "The project needs Node 22.", "distinct"),
    ],
)
def test_compare(old, new, relation):
    assert compare(new, old) == relation


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Jobs may run in parallel.", "Jobs must run in parallel."),
        ("The gateway calls the worker.", "The worker calls the gateway."),
        ("Never edit the dist folder.", "Never edit the dist folder or snapshots."),
        ("The locale is en-US.", "The locale is en-GB."),
        ("Reads get 5 tries and writes 2.", "Reads get 2 tries and writes 5."),
        ("Lint runs before the tests.", "Lint runs after the tests."),
        ("The offset is 5.", "The offset is -5."),
        ("The core is written in C.", "The core is written in C++."),
    ],
)
def test_a_small_difference_is_never_a_repetition(old, new):
    assert compare(new, old) != "same"


@pytest.mark.parametrize(
    ("rule", "remark"),
    [
        ("Don't stub the clock in tests.", "the tests stub the clock"),
        ("Never push to trunk.", "you pushed to trunk"),
        ("Never push to trunk.", "push to trunk"),
        ("The page limit is 10 MB.", "the page limit is 2 MB on my fork"),
    ],
)
def test_a_complaint_or_an_order_contradicts_no_entry(rule, remark):
    assert contradiction(remark, rule) in ("", "apparent")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The Kotlin module builds with Gradle.", "The Scala module builds with sbt."),
        ("Sessions last 20 minutes.", "Session warnings come 20 minutes before."),
        ("Redux is pinned to version 4.", "Redux Toolkit is pinned to version 2."),
        ("The queue is Kafka.", "The queue is replicated."),
        ("Digests are sent with Sendgrid.", "Digests are sent on Fridays."),
        ("The tool is named quill on PyPI.", "The tool is named python3-quill on Debian."),
        ("Seats can be swapped without a fee.", "Seats can't be dropped without a fee."),
        ("We deliver to Norway.", "We deliver to Sweden."),
        ("Never restart node 3.", "Never restart node 8."),
        ("Noor and Wim approve refunds.", "Only Wim approves refunds."),
        ("The library is published to the private npm registry at work.", "Use npm."),
    ],
)
def test_a_fact_about_another_thing_is_neither_a_repeat_nor_a_correction(old, new):
    assert compare(new, old) not in ("same", "replaces")


def test_a_rule_does_not_back_its_opposite():
    exchange = Exchange("", "never skip the review step", "Understood.")
    assert exchange.backing("Do not skip the review step.") == "never skip the review step"
    assert exchange.backing("Always skip the review step.") is None


def test_an_order_that_steers_a_task_is_no_rule_for_being_given_twice():
    assert best_wording(["Don't push yet."] * 2, 2) is None


def test_a_ban_that_comes_again_loses_its_chore_and_keeps_its_qualifier():
    after_a_chore = best_wording(["push it, do not add sign-off lines to commits"] * 2, 5)
    assert after_a_chore.text == "Do not add sign-off lines to commits."
    qualified = best_wording(["in fixtures, do not hardcode dates"] * 2, 5)
    assert qualified.text == "In fixtures, do not hardcode dates."
    assert best_wording(["whenever you build make sure to pass the flags:"] * 2, 5) is None


def test_backing_needs_the_values_and_the_sense():
    said = "Fix the build. I hate emojis in replies. My editor is Helix. Should I use fish?"
    assert backing("User's editor is Helix", said) == "My editor is Helix."
    assert backing("No emojis in replies", said) == "I hate emojis in replies."
    assert backing("User's editor is Emacs", said) is None
    assert backing("Use emojis in replies", said) is None
    assert backing("User uses fish", said) is None


def test_nearest_knows_rivals_and_relevant_keeps_quiet():
    entries = ["Refunds need a manager's approval.", "We use Mocha.", "Deploys are blocked on Fridays."]
    assert nearest("We switched to Vitest.", entries) == [1]
    assert relevant("Implement partial refunds", entries) == [0]
    assert relevant("Wrap that call in a try block", entries) == []


@settings(max_examples=150, deadline=None)
@given(st.text(), st.text())
def test_any_text_can_be_judged(first, second):
    assert classify(first).best_scope
    assert compare(first, first) == "same" and compare(first, second)
    assert all(found.text.strip() for found in lasting_statements(f"Remember that {first}"))


AS_AGENTS_WRITE = [
    "Seed scripts should create users through the signup API rather than writing rows by hand.",
    "Delete dead flags outright rather than hiding them or keeping them for old clients.",
    "Keep provider-specific code inside each provider's folder, with shared code free of conditionals.",
    "Make schema changes in a new migration with a review, not directly in production.",
    "A release touches several manifests, not one pyproject.toml; follow the last release commit.",
    "We must not upload the scratch notes for design reviews.",
    "Both importers write an audit row; the CSV importer does it by hand through a signal.",
]


@pytest.mark.parametrize("old", AS_AGENTS_WRITE)
def test_a_long_entry_is_not_lost_to_a_word_in_common(old):
    prompts = [
        "one tiny thing",
        "now review these designs",
        "the notes look stale now",
        "run it in production",
    ]
    prompts += ["the fix is already in production", "I was writing a reply", "can we keep the flags for now?"]
    assert [said for said in prompts if contradiction(said, old) in CORRECTING] == []
    assert {compare(new, old) for new in AS_AGENTS_WRITE if new != old} == {"distinct"}


def test_a_comment_on_an_option_is_not_the_option():
    before = "1. Poll every minute\n2. Listen for webhooks\nOption 2 is cleaner. The changes would be:"
    assert Exchange(before, "do option 2", "Done.").conclusion() == "Decided: Listen for webhooks"


def test_products_of_two_kinds_do_not_displace_each_other():
    assert compare("The site is written in TypeScript.", "The site is written in Vue 3.") == "distinct"


def test_an_option_that_is_turned_down_is_not_the_decision():
    exchange = Exchange(
        "1. Poll every minute\n2. Listen for webhooks", "option 1 won't scale, remember that", ""
    )
    assert "Poll" not in exchange.conclusion()


def test_a_story_told_twice_is_no_rule():
    assert best_wording(["I had a script to stop pushes and instead open a review."] * 2, 2) is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Never deploy without asking.", "You can deploy without asking."),
        ("The target score is NDCG.", "The target score is MRR."),
    ],
)
def test_a_lifted_ban_or_another_name_does_not_stand_beside_the_old_fact(old, new):
    assert compare(new, old) in ("replaces", "unsure")
