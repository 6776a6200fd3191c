"""Codebase review. Reviewers and second readers work apart, so the main model never loads the code."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from django.db import connections

from assistant.tool_specs import ToolSpec, text
from core.errors import NaseemError
from core.llm import setup
from core.text.excerpts import excerpt
from core.text.plurals import counted
from memory.git.git_setup import arrange_for_review
from skills.review.findings import REPORT, Finding
from skills.review.plan import DEPTHS, Plan, plan_review
from studio.chat.instructions import REVIEW_SKILL
from studio.chat.live import Live
from studio.chat.reviewers import Reading, check, read, write_findings
from studio.chat.steps import Choice, Step
from studio.chat.toolbox import Refused, Tool, carry_out, choose

_LABELS = {"full": "Full review", "unverified": "Unverified", "quick": "Quick look"}
_WORST_FIRST = {"high": 0, "medium": 1, "low": 2}


def on_request(live: Live, depth: str) -> None:
    """Runs a review that the person chose themselves. No main model is needed: the report is the reply."""
    step = Step("call", TOOL.spec.name)
    live.run.steps.append(step)
    carry_out(live, step, [Tool(TOOL.spec, lambda *_: _review(live, step, live.run.prompt, depth))])
    if step.state == "failed":
        raise NaseemError(step.text)
    if step.state == "ok":
        live.run.steps.append(Step("text", text=step.text, state="ok"))


def _on_call(live: Live, step: Step, focus: str = "", depth: str = "") -> str:
    live.follow_skill(REVIEW_SKILL)
    return _review(live, step, focus, depth if live.autonomous else "")


def _review(live: Live, step: Step, focus: str, depth: str) -> str:
    plan = plan_review(live.chat.root, depth or "full")
    arrange_for_review(live.chat.project)
    step.preview = f"{counted(len(plan.sources), 'source file')}, {counted(plan.lines, 'line')}."
    if live.run.scripted:
        raise Refused("unasked", "Not done: only the user starts a review.")
    if not (depth or live.autonomous):
        choices = [Choice(each, _LABELS[each], _size(plan, each)) for each in DEPTHS]
        plan = replace(plan, depth=choose(live, step, choices))
    step.preview += f" {_LABELS[plan.depth]}: {_size(plan, plan.depth)}."
    readings = [Reading(plan, reviewer, focus) for reviewer in plan.reviewers()]
    # The plan was agreed, so its calls come on top of the run's own limit.
    live.most_calls += sum(each.most_calls for each in readings) * (2 if plan.depth == "full" else 1)
    step.steps += [each.task for each in readings]
    _side_by_side(lambda each: read(live, each), readings)
    if plan.depth == "full":
        _side_by_side(lambda each: check(live, each, step.steps), readings)
    distinct = {(f.file, f.line, f.title.casefold()): f for each in readings for f in each.findings}
    findings = sorted(distinct.values(), key=lambda finding: _WORST_FIRST.get(finding.severity, 3))
    report = Path(plan.folder, REPORT)
    write_findings(live, report, findings)
    return _summary(plan, readings, findings, report.relative_to(plan.root))


def _side_by_side(work: Callable[[Reading], None], readings: list[Reading]) -> None:
    def in_thread(reading: Reading) -> None:
        try:
            work(reading)
        finally:
            connections.close_all()

    # A server on this machine answers one request at a time, and those behind it would time out.
    with ThreadPoolExecutor(1 if setup.required().is_local else len(readings)) as pool:
        list(pool.map(in_thread, readings))


def _summary(plan: Plan, readings: list[Reading], findings: Iterable[Finding], report: Path) -> str:
    lines = [f"- **{excerpt(f.title, 160)}** ({f.severity}), `{f.file}:{f.line}`" for f in findings]
    opening = f"{counted(len(lines), 'finding')}."
    if plan.depth == "full":
        miscited, refuted = sum(each.miscited for each in readings), sum(each.refuted for each in readings)
        opening += (
            f" Thrown out: {miscited} that did not match the cited lines, {refuted} on a second reading."
        )
    else:
        opening += " They are unverified, so some may be wrong."
    opened = len({path for each in readings for path in each.opened} & plan.sources.keys())
    sources = counted(len(plan.sources), "source file")
    closing = f"The reviewers opened {opened:,} of {sources}. Details: `{report}`."
    return "\n\n".join(filter(None, [opening, "\n".join(lines), closing]))


def _size(plan: Plan, depth: str) -> str:
    return f"{counted(len(plan.reviewers(depth)), 'reviewer')}, about {plan.calls(depth)} model calls"


TOOL = Tool(
    ToolSpec(
        "review_codebase",
        f"The whole {REVIEW_SKILL} skill in one call: sub-agents read the project's code, and you get their "
        "checked findings. Do not read the code yourself first. Not for one file, a diff or documents.",
        optional={
            "focus": text("What the user wants looked at."),
            "depth": text("If the user named one.", *DEPTHS),
        },
    ),
    _on_call,
)
