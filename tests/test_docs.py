"""The manual names every command, option, tool and setting, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from assistant.tool_specs import TOOLS
from core.config import Settings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)

LIST_COMMANDS = """
import click
from naseem_web.client.local import cli
def walk(command, path):
    print(path, *(option for each in command.params for option in each.opts[:1] if option[0] == "-"), sep="|")
    for name in command.list_commands(None) if isinstance(command, click.Group) else ():
        walk(command.get_command(None, name), f"{path} {name}".strip())
walk(cli, "")
"""


@pytest.mark.daemon
def test_every_command_and_option_is_documented():
    reference = (ROOT / "docs/commands.md").read_text()
    for line in subprocess.check_output([sys.executable, "-c", LIST_COMMANDS], text=True).splitlines():
        command, *options = line.split("|")
        assert not command or re.search(rf"`(naseem )?{command}[ `]", reference), command
        assert [option for option in options if not re.search(rf"{option}(?![\w-])", MANUAL)] == [], command


def test_every_setting_and_tool_is_documented():
    settings, tools = ((ROOT / "docs" / name).read_text() for name in ("settings.md", "agents.md"))
    assert [name for name in Settings.__struct_fields__ if f"`{name}`" not in settings] == []
    assert [tool.name for tool in TOOLS if f"`{tool.name}`" not in tools] == []


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []
