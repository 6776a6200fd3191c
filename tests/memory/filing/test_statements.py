"""What is heard in a prompt, by words alone."""

import textwrap

import pytest

from memory.judgement.statements import heard_in, lasting_statements, worth_asking

pytestmark = pytest.mark.usefixtures("words_alone")


def filed_from(prompt):
    return [each.text for each in heard_in(prompt, led_to_work=True) if each.sure]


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
    "fact",
    ["Notice periods default to 60 days", "We use Larkspur for reports.", "Queue q1 belongs to team Green."],
)
def test_a_plain_fact_that_is_the_whole_prompt_is_filed(fact):
    assert [each.text for each in lasting_statements(fact)] == [fact.rstrip(".") + "."]


@pytest.mark.parametrize("opening", ["how should i respond", "wdyt?", "my landlord again"])
def test_a_pasted_letter_is_not_the_persons_whatever_leads_in(opening):
    letter = "Hello all, a short note.\n\nMy name is Pat and I live in Hull."
    assert lasting_statements(f"{opening}\n\n{letter}") == []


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
    assert filed_from(prompt) == []


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        ("ok we should never commit generated files", "We should never commit generated files."),
        ("From now on never import fs", "Never import fs."),
        ("lets always squash before merging", "Lets always squash before merging."),
        (
            "before you push always run the type checker",
            "Before you push always run the type checker.",
        ),
        ("wtf stop pushing without asking me first ffs", "Stop pushing without asking me first."),
        ("no, our default branch is trunk actually", "Our default branch is trunk."),
        ("I'm new to Haskell. what does this operator do?", "I'm new to Haskell."),
        ("From now on wait for CI before you merge", "Wait for CI before you merge."),
        ("From now on look at the logs before you guess", "Look at the logs before you guess."),
        (
            "fix the footer\\\nnever push to main\\\nunless CI is green",
            "Never push to main unless CI is green.",
        ),
    ],
)
def test_a_rule_or_a_fact_is_filed_however_carelessly_it_is_put(prompt, text):
    assert filed_from(prompt) == [text]


@pytest.mark.parametrize(
    "prompt",
    [
        "/plan we use queues for the export",
        "by default how long do we keep the uploads",
        "I am in the docs folder and not the app",
        "I want you to move my notes repo to the other account",
        "do not like the naming in the tests, make it consistent",
        "whenever you build make sure to pass these flags:\\\n--locked --offline",
    ],
)
def test_what_only_steers_is_not_filed_though_the_agent_used_no_tool(prompt):
    assert lasting_statements(prompt) == []


def test_an_order_that_the_judge_doubts_invites_the_agent():
    assert worth_asking("ok you must never edit the vendored sdk")


def test_a_ban_that_is_tacked_on_to_a_chore_invites_the_agent():
    assert worth_asking("push it, do not add a sign-off line") and not worth_asking("push it, I don't mind")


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
    assert filed_from(prompt) == []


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
    assert filed_from(prompt) == [text or "Ada signs releases."]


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
