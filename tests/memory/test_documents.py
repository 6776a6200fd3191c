"""Reading and splicing Markdown as people really write it."""

from collections import Counter

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from core.errors import NaseemError
from memory.store.document import Document

MESSY = (
    "\ufeff---\r\ntitle: [broken\r\n- not: an entry\r\n---\r\n# Memory\r\n\r\n<!-- - nor this -->\r\n\r\n"
    "* First fact  \r\n* Second fact\r\n  on two lines\r\n\r\n```sh\r\n- nor this\r\n```\r\n\r\n"
    "## Deploys\r\n\r\nWe deploy on Tuesdays.\r\n\r\n## Steps\r\n1. Build\r\n2. Ship"
)


def read(text):
    return Document("memory.md", text.encode())


def texts(document):
    return [entry.text for entry in document.entries]


def test_bullets_numbers_and_headed_passages_are_entries():
    assert texts(read(MESSY)) == [
        "First fact",
        "Second fact\non two lines",
        "Deploys: We deploy on Tuesdays.",
        "Build",
        "Ship",
    ]


def test_a_splice_changes_no_other_byte_and_follows_the_style():
    document = read(MESSY)
    added = MESSY.replace("two lines\r\n", "two lines\r\n* Third\r\n")
    assert document.add("Third").content.decode() == added
    assert document.add("Tell", "Steps").content.decode() == MESSY + "\r\n3. Tell\r\n"
    replaced = document.replace(document.entries[2], "Deploys: Any day.")
    assert replaced.content.decode() == MESSY.replace("We deploy on Tuesdays.", "Any day.")
    assert document.remove(document.entries[0]).content.decode() == MESSY.replace("* First fact  \r\n", "")


@pytest.mark.parametrize(
    "typed", ["- Name: Dana\n- Work: nurse\n", "Name: Dana\nWork: nurse", "• Name: Dana\n• Work: nurse\n"]
)
def test_profile_lines_are_read_however_they_are_typed(typed):
    document = read("# User\n\n" + typed)
    changed = document.replace(document.labelled("Name"), "Name: Noor")
    assert changed.text == "# User\n\n" + typed.replace("Dana", "Noor")


def test_a_general_fact_never_lands_under_a_project_or_another_heading():
    document = read("# Memory\n\n## Project: shop\n\n- Uses Redis\n\n### Ports\n\n- 6380\n").add("I use fish")
    assert [(entry.text, entry.owner) for entry in document.entries] == [
        ("Uses Redis", "shop"),
        ("6380", "shop"),
        ("I use fish", ""),
    ]


def test_an_unclosed_fence_is_named_rather_than_swallowing_the_entry():
    with pytest.raises(NaseemError, match="unclosed code fence"):
        read("# Memory\n\n```\ncode\n").add("A fact")


LINES = ["- a", "- b: c", "* d", "1. e", "2. f", "  more", "    deep", "", "", "text", "K: v", "L: w", "• g"]
LINES += ["# T", "## S", "## Project: p", "### U", "```", "---", "===", "<!--", "-->", "> q", "-", "\t- t"]
markdown = st.builds(
    lambda lines, end: end.join(lines),
    st.lists(st.sampled_from(LINES), max_size=14),
    st.sampled_from(["\n", "\r\n"]),
)
seeded = settings(max_examples=600, derandomize=True, deadline=None, database=None)


@seeded
@given(markdown, markdown, markdown, markdown)
def test_reading_only_the_edited_part_agrees_with_reading_it_all(head, old, new, tail):
    edited = (head + "\n" + new + "\n" + tail).encode()
    before = read(head + "\n" + old + "\n" + tail)
    assert Document("memory.md", edited, like=before).entries == Document("memory.md", edited).entries


@seeded
@given(markdown, st.sampled_from(["new", "two\nlines", "# not a heading", "1. not a number"]), st.data())
def test_a_splice_touches_no_other_entry(text, new, data):
    document = read(text)
    assume(document.entries)
    entry = data.draw(st.sampled_from(document.entries))
    others = Counter(texts(document)) - Counter([entry.text])
    for splice, expected in (
        (lambda: document.add(new), others + Counter([entry.text, new])),
        (lambda: document.replace(entry, new), others + Counter([new])),
        (lambda: document.remove(entry), others),
    ):
        try:
            result = Document("memory.md", splice().content)
        except NaseemError:
            continue
        assert Counter(texts(result)) == expected


@seeded
@given(st.binary(max_size=200) | st.text(max_size=200).map(str.encode))
def test_any_bytes_are_read_or_refused_by_name(content):
    try:
        assert Document("memory.md", content).content == content
    except NaseemError as error:
        assert "memory.md is not UTF-8" in str(error)


@pytest.mark.parametrize(
    "heading", ["# Project: shop", "## **Project: shop**", "## **Project:** `shop`", "##\xa0Project:\xa0shop"]
)
def test_a_project_heading_counts_however_it_is_typed(heading):
    document = read(f"{heading}\n\n- Uses Redis\n").add("I use fish").add("Uses Hugo", "Project: blog")
    owners = {entry.text: entry.owner for entry in document.entries}
    assert owners == {"Uses Redis": "shop", "I use fish": "", "Uses Hugo": "blog"}


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("---\n\n- One\n\n---\n\n- Two\n", "One"),
        ("---\n\n# Memory\n\n- One\n\n---\n\n- Two\n", "One"),
        ("-\xa0One\n-\xa0Two\n", "One"),
        ("<summary>One</summary>\n\n</details>\n\n- Two\n", "<summary>One</summary>"),
    ],
)
def test_rules_pasted_bullets_and_tags_hide_no_entry(typed, first):
    assert texts(read(typed)) == [first, "Two"]


def test_a_projects_empty_notes_heading_takes_no_general_fact():
    assert read("## Project: shop\n### Notes\n").add("I use fish").entries[0].owner == ""
