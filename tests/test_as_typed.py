"""Slips and spellings that people really make."""

import unicodedata

import pytest

from core import config
from skills.manifest import parse


@pytest.mark.parametrize(
    ("line", "advice"),
    [("learn_skils = false", "Did you mean learn_skills?"), ('risk_tolerance = "LOW"', "low, medium, high")],
)
def test_a_slip_in_the_settings_is_named_with_its_fix(tmp_path, line, advice):
    (tmp_path / "config.toml").write_text(line)
    assert advice in config.problem()


@pytest.mark.parametrize(
    "text",
    [
        "---\rname: ship\rdescription: Ship it\r---\rSteps",
        "---\nName: ship\nDescription: Ship it\n---\nSteps",
    ],
)
def test_a_skill_reads_the_same_however_it_was_saved(text):
    assert parse(text).fields == {"name": "ship", "description": "Ship it"}


def test_a_misspelt_option_is_not_filed_as_text(naseem):
    assert "--scope" in naseem.fails("remember", "I use fish", "--scpoe", "user")
    assert "no text" in naseem.fails("remember", "--", "---")
    assert "range" in naseem.fails("approve", 10**30)
    naseem("remember", "Never", "push", "with", "--force")
    naseem("remember", "--", "The", "linter", "takes", "--scopes")
    assert [note["text"] for note in naseem.json("notes")] == [
        "Never push with --force",
        "The linter takes --scopes",
    ]


def test_a_heading_finds_a_folder_whose_accent_is_stored_apart(naseem):
    project = naseem.project(unicodedata.normalize("NFD", "Zoë's café"))
    (naseem.data / "memory.md").write_text("# Project: Zoë's café\n\n- The till runs Debian\n")
    assert "Debian" in naseem.context(project) and "Debian" not in naseem.context()


@pytest.mark.daemon
def test_the_daemons_own_commands_print_json_too(naseem):
    address = naseem.json("start")["url"]
    assert naseem.json("open", "--print")["url"].startswith(f"{address}sign-in/")
    assert [naseem.json("stop")["stopped"] for _ in range(2)] == [True, False]


def test_a_markdown_list_can_be_piped_in_as_notes(naseem):
    naseem("note", "-", stdin="- My shell is fish\r\n---\r\n* My editor is Helix\r\n")
    assert [note["text"] for note in naseem.json("notes")] == ["My shell is fish", "My editor is Helix"]
