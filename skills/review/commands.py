"""The two steps of a codebase review that need no model."""

from dataclasses import asdict
from pathlib import Path

import click

from core.terminal import Group
from memory.git.git_setup import arrange_for_review
from memory.projects import project_for
from memory.terminal import Terminal, pass_terminal
from skills.review.findings import render_findings, verify_review
from skills.review.plan import DEPTHS, plan_review

review = Group("review", help="Size a codebase review, and check its findings.")


@review.command()
@click.argument("folder", default=".")
@click.option("--depth", type=click.Choice(DEPTHS), default="full", help="How thorough (default: full).")
@pass_terminal
def plan(terminal: Terminal, folder: str, depth: str) -> None:
    """Count the source, and say how many reviewers and calls each depth takes.

    Files that git ignores, vendored folders and files over 1 MB are left out. Up to 3,000 lines get one
    reviewer, and a larger project gets five.
    """
    planned = plan_review(Path(terminal.caller.cwd, folder), depth)
    arrange_for_review(project_for(planned.root))
    totals = {"files": len(planned.sources), "lines": planned.lines, "calls": planned.calls()}
    terminal.show({**totals, "reviewers": planned.reviewers(), **asdict(planned)}, str(planned))


@review.command()
@click.argument("findings", required=False)
@click.option("--root", default=".", help="The folder that was reviewed (default: this one).")
@pass_terminal
def verify(terminal: Terminal, findings: str | None, root: str) -> None:
    """Check the file, line and quotation of each finding in a file or folder (default: the newest).

    A finding is a ## heading, a `- Where: FILE:LINE` line, a code block that quotes the line, and the claim.
    It is thrown out unless the quotation stands within two lines of that place. No file is changed.
    """
    here = Path(terminal.caller.cwd)
    checked = verify_review(here / root, here / findings if findings else None)
    kept, thrown_out = [each for each in checked if not each.fault], [each for each in checked if each.fault]
    lines = [f"{len(kept)} kept, {len(thrown_out)} thrown out."]
    lines += [f"- Thrown out: {each.title} ({each.fault})" for each in thrown_out]
    terminal.show({"kept": kept, "thrown_out": thrown_out}, "\n".join([*lines, "", render_findings(kept)]))
