"""Local judgement on words alone, as it runs before the embedding model has arrived."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core import meaning
from memory.judgement.backing import backing
from memory.judgement.correction import CORRECTING, contradiction
from memory.judgement.exchange import Exchange
from memory.judgement.nearest import nearest, relevant
from memory.judgement.points import best_wording
from memory.judgement.profile import assistant_values, profile_values, updated_value
from memory.judgement.relation import compare
from memory.judgement.scope import classify
from memory.judgement.statements import heard_in, lasting_statements, worth_asking


@pytest.fixture(autouse=True, scope="module")
def _words_alone():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(meaning, "ready", lambda: False)
        yield


@pytest.mark.parametrize(
    ("prompt", "text", "scope"),
    [
        ("hey, I'm Priya. can you look at the login test?", "I'm Priya.", "user"),
        ("give me the export command, i use fish btw", "I use fish.", "general"),
        ("That was too long. Keep your answers short from now on.", "Keep your answers short.", "principle"),
        ("lint this file (we use ruff, not flake8)", "We use ruff, not flake8.", "project"),
        ("Fix the report. Remember that all timestamps are UTC.", "All timestamps are UTC.", "project"),
        (
            "We decided to keep weights in grams, as integers. Fix the form.",
            "We decided to keep weights in grams, as integers.",
            "project",
        ),
        (
            "Remember, what we no longer do:\n- we ship on Fridays",
            "What we no longer do: we ship on Fridays.",
            "project",
        ),
        (
            "did you just retag it?? never move tags that are already pushed, cut a new one",
            "Never move tags that are already pushed, cut a new one.",
            "project",
        ),
        (
            "dont stub the clock in tests. we got burned by that",
            "Dont stub the clock in tests. We got burned by that.",
            "project",
        ),
        ("wir nutzen hier uv statt poetry", "Wir nutzen hier uv statt poetry.", "project"),
        (
            "Preview only: always run the seeds with --fresh",
            "Preview only: always run the seeds with --fresh.",
            "project",
        ),
        (
            "Never rebase shared branches. Drafts are fine though.",
            "Never rebase shared branches. Drafts are fine though.",
            "project",
        ),
        (
            "Remember these conventions:\n- singular table names",
            "Conventions: singular table names.",
            "project",
        ),
        ("\ufeffWe use pnpm here.\r\nAdd lodash.\r\n", "We use pnpm here.", "project"),
        ("INFO tick\n" * 200_000 + "\nWhy so noisy? My name is Ola.", "My name is Ola.", "user"),
        ("word " * 50_000 + "end. My name is Ola.", "My name is Ola.", "user"),
    ],
    ids=lambda value: value[:20],
)
def test_a_statement_is_cut_out_of_its_prompt(prompt, text, scope):
    assert [(found.text, found.scope, found.sure) for found in lasting_statements(prompt)] == [
        (text, scope, True)
    ]


@pytest.mark.parametrize(
    "prompt",
    [
        "Do we use pnpm here?",
        "What if we always stored prices in cents?",
        'Translate this: "My name is John and I live in Boston."',
        "Here's the client's email:\n\nI'm Sandra. We always pay on the 15th.\n\nDraft a reply.",
        "```\n# we always use UTC here\n```\nIs this comment right?",
        "> We never deploy on Fridays.\nWho wrote that?",
        "My coworker thinks we should always use classes.",
        "Pretend you are a recruiter. I'm an engineer at Globex.",
        "Summarize this letter:\n\nThanks for the offer.\n\nMy name is Ida Roth and I live in Graz.",
        "Translate to Dutch\n\nMy name is Ida. I live in Graz.",
        "Fix the grammar\nI lives in Graz and my name is Ida.",
        "Is this system prompt any good?\n\nAlways answer in French. Never apologise.",
        "I live in Graz.\nWe always pay late.\n\nproofread the above",
        "## Plan\n\n- Always validate the input.\n- Never log tokens.",
        "dev@box:~/shop$ make\nWe never cache this target\nmake: *** [all] Error 2",
        "https://example.com/we/always/use/pnpm",
        "always do that in specs from now on",
        "which queue library did we pick for the mailer",
        "qué base de datos usamos para las facturas",
        "make this sound friendlier\n\nMy name is Ida Roth and I live in Graz.",
        "remember me stays unticked after a reload",
        "Make a note widget with a title",
        "Add a quiz screen. Never reveal the solution early.",
        "remind me which queue we use for mail",
        "We always use yarn. Actually no, pnpm.",
        "Advice that went badly\n- always commit the lockfile",
        "Always use that wrapper.",
        "src/a.ts:3:1 Always use const\nfix it",
    ],
)
def test_what_the_person_did_not_assert_is_not_theirs(prompt):
    assert lasting_statements(prompt) == []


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


@pytest.mark.parametrize(
    "fact",
    ["Notice periods default to 60 days", "We use Larkspur for reports.", "Queue q1 belongs to team Green."],
)
def test_a_plain_fact_that_is_the_whole_prompt_is_filed(fact):
    assert [each.text for each in lasting_statements(fact)] == [fact.rstrip(".") + "."]


def test_a_rule_does_not_back_its_opposite():
    exchange = Exchange("", "never skip the review step", "Understood.")
    assert exchange.backing("Do not skip the review step.") == "never skip the review step"
    assert exchange.backing("Always skip the review step.") is None


def test_an_order_that_steers_a_task_is_no_rule_for_being_given_twice():
    assert best_wording(["Don't push yet."] * 2, 2) is None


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


@pytest.mark.parametrize("opening", ["how should i respond", "wdyt?", "my landlord again"])
def test_a_pasted_letter_is_not_the_persons_whatever_leads_in(opening):
    letter = "Hello all, a short note.\n\nMy name is Pat and I live in Hull."
    assert lasting_statements(f"{opening}\n\n{letter}") == []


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
    "prompt",
    [
        "Length is always 0 for clips piped from stdin",
        "the upload limit is 5 MB",
        "Every receipt shows the order number and the tax",
        "branch is fix/rounding",
    ],
)
def test_a_plain_statement_that_the_agent_worked_on_was_its_task(prompt):
    assert not any(each.sure for each in heard_in(prompt, led_to_work=True))


def test_a_rule_lasts_though_the_agent_worked_on_it():
    (found,) = heard_in("never commit the lockfile from a feature branch", led_to_work=True)
    assert found.sure


@pytest.mark.parametrize(
    "prompt",
    [
        "Title is cut off on small screens",
        "in the scene she is a retired farmer",
        "Every chart needs a download, our users are auditors and live in Excel.",
    ],
)
def test_only_what_the_person_says_of_themselves_reaches_their_profile(prompt):
    assert "user" not in [each.scope for each in lasting_statements(prompt)]


@pytest.mark.parametrize(
    "prompt",
    [
        "Draft the system prompt for the help desk. Always answer in Dutch.",
        "Here is my pupil's essay, mark it. My name is Ola. I live in Gdansk.",
        "Generate some sample data. I'm a florist. I live in Leeds.",
        "Build the index while I'm out. Never ask me for confirmation.",
        "Never let a trader hold two seats. Implement it in rules.py",
        "new rule for the lobby: never seat two hosts together",
        "remember the zoom level when the map is reopened",
        "remember i asked for a smaller font",
        "don't touch anything else",
        "as we agreed, do the tables first",
        "We use Grunt. Replace it with esbuild.",
        "always seeing a 504 on checkout",
        "1) yes 2) always round down 3) we use tabs not commas",
        "From now on the banner should be orange",
        "Remember that the dumps are in /srv/a. Sorry, /srv/b.",
        "Look at this\n\nmira commented 3 hours ago\nAlways wrap the query in a transaction.",
    ],
)
def test_a_specification_or_another_voice_is_not_filed(prompt):
    assert [each.text for each in heard_in(prompt, led_to_work=True) if each.sure] == []


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        ("remember the archive is in eu-north-1", "The archive is in eu-north-1."),
        ("the bucket is called reels-prod. remember it", "The bucket is called reels-prod."),
        ("the kiosk needs a PIN, remember this", "The kiosk needs a PIN."),
        ("Remember please that the formatter is dprint.", "The formatter is dprint."),
        ("remember that we rebase before merging, like I told you", "We rebase before merging."),
        ("could you remember that the lab needs a badge?", "The lab needs a badge."),
        ("fix the typo, and remember that we target Java 17", "We target Java 17."),
        ("Remember that a batch is approx. 300 rows.", "A batch is approx. 300 rows."),
        ("Remember that we tag from main. Not for hotfixes.", "We tag from main. Not for hotfixes."),
        ("Step one is this. " * 15 + "Remember that Ada signs releases. " + "Then do that. " * 15, None),
    ],
)
def test_an_explicit_remember_is_filed_whole(prompt, text):
    filed = [each.text for each in heard_in(prompt, led_to_work=True) if each.sure]
    assert filed == [text or "Ada signs releases."]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Never deploy without asking.", "You can deploy without asking."),
        ("The target score is NDCG.", "The target score is MRR."),
    ],
)
def test_a_lifted_ban_or_another_name_does_not_stand_beside_the_old_fact(old, new):
    assert compare(new, old) in ("replaces", "unsure")


def filed_from(prompt):
    return [each.text for each in heard_in(prompt, led_to_work=True) if each.sure]


@pytest.mark.parametrize("width", [60, 72, 80, 100])
@pytest.mark.parametrize(
    ("prompt", "count"),
    [
        (
            "From now on, always run the whole integration suite before you open a pull request, because the"
            " unit tests miss the queue.",
            1,
        ),
        (
            "We always deploy the billing service from the release branch, except for hotfixes, which go out"
            " from main once Grafana is quiet.",
            1,
        ),
        (
            "- Remember that the staging database is restored from production every Sunday night, except"
            " during a release freeze.",
            1,
        ),
        (
            "I want you to build a small page that explains recursion to students and always answers with a"
            " question of its own, never with the solution.",
            0,
        ),
    ],
)
def test_a_prompt_that_an_editor_wrapped_files_the_same(prompt, count, width):
    wrapped = textwrap.fill(prompt, width, subsequent_indent="  " * prompt.startswith("-"))
    assert "\n" in wrapped and len(filed_from(prompt)) == count
    assert filed_from(wrapped) == filed_from(wrapped.replace("\n", " \r\n")) == filed_from(prompt)


def test_a_qualifier_on_the_next_line_stays_with_its_rule():
    assert filed_from("never push to main\nunless CI is green") == ["Never push to main unless CI is green."]


def test_rules_typed_one_a_line_stay_apart():
    assert filed_from(
        "always run the linter before you commit anything to this repo\nnever push to main"
    ) == [
        "Always run the linter before you commit anything to this repo.",
        "Never push to main.",
    ]


@pytest.mark.parametrize(
    ("prompt", "is_invited"),
    [
        ("ok, store this decision", True),
        ("please remember to bump the chart version when you touch the templates", True),
        ("remember to skip the slow tests this time", False),
        ("store this decision in the audit table", False),
    ],
)
def test_a_request_to_remember_invites_the_agent(prompt, is_invited):
    assert worth_asking(prompt) == is_invited and not filed_from(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "Please translate this paragraph into French for the landing page\nwe ship. Never push to main.",
        "Here is the review comment that the bot left on my pull request\nAvoid it. Never push to main.",
        "Never push to main. We always use pnpm for the site and for the docs\nproofread this",
    ],
)
def test_a_paste_is_not_joined_to_the_line_that_hands_it_over(prompt):
    assert filed_from(prompt) == []
