"""A file's past: the conversations that changed it and why, and what the person settled about it."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from agents.turn import Turn
from assistant.recall.passages import REASON, cut, gist, terms_of
from assistant.recall.reach import conversations_of
from assistant.recall.requests import is_order, is_routine, subject_of
from assistant.recall.steps import Step
from assistant.recall.telling import EVIDENCE, Listener, Recollection
from core.text.confidence import WITHHELD
from core.text.prose import is_asserted
from core.text.shell import commands_in
from history import traces
from history.conversations import Conversation, conversations_in
from history.traces import Trace
from history.turns import turn_before
from lessons.calls import Call
from memory.judgement.cues import has_cue
from memory.judgement.judge import judge
from memory.models import Project

MOST_MENTIONS = 8
MOST_RULINGS = 3
RULING_BYTES = 450
# What the person said in a turn that changed more files than this is not about any one of them.
FEW_FILES = 2
# Nor is a sentence that does not name the file, unless it is this likely to last.
SURELY = 0.75


@dataclass(frozen=True)
class Edit:
    conversation: Conversation
    step: Step

    @cached_property
    def steps(self) -> list[Step]:
        """A bare "yes" or "approved" comes after the request and the plan that it agreed to."""
        before = turn_before(self.step.turn) if self._only_agrees else None
        return [Step(before), self.step] if before and before.human not in ("", WITHHELD) else [self.step]

    @property
    def _only_agrees(self) -> bool:
        human = self.step.turn.human
        return is_routine(human) or (len(human.split()) < 3 and not is_order(human))

    def asked(self, room: int) -> str:
        return " → ".join(step.quote(room) for step in self.steps)

    def reason(self, path: str, room: int) -> str:
        about = terms_of(f"{os.path.basename(path)} {self.steps[0].turn.human[:500]}")
        return gist([passage for step in self.steps for passage in step.passages], about, room)


def name_in(project: Project | None, path: str, folder: str) -> str:
    """Its path within whichever of the project's checkouts holds it, or else its whole path."""
    whole = PurePath(os.path.realpath(os.path.join(folder, path)))
    roots = [
        root
        for root in ([project.path, *project.other_paths] if project else ())
        if whole.is_relative_to(root)
    ]
    return str(whole.relative_to(max(roots, key=len)) if roots else whole)


def _written(command: str, edited: Sequence[str]) -> list[str]:
    return Call("", commands_in(command), edited).written


def changed_in(turns: list[Turn], project: Project | None) -> list[str]:
    """A word of a command, such as a script for `sed`, counts only if the project has such a file."""
    names = []
    for turn in turns:
        for call in (call for call in turn.calls if call.outcome == "ok"):
            for path in _written(call.command, call.edited):
                name = name_in(project, path, folder := call.folder or turn.cwd)
                is_here = os.path.isfile(os.path.join(folder, path)) and not (project and os.path.isabs(name))
                names += [name] * (path in call.edited or is_here)
    return list(dict.fromkeys(names))


def edits_of(path: str, project: Project | None, cwd: str) -> Iterator[Edit]:
    """The turns that changed a file, or any file in a folder, newest first."""
    name = name_in(project, path, cwd)
    numbers = conversations_of(project, cwd)
    found = traces.calls_naming(PurePath(name).name, numbers)
    return _edits_among(found, name, project)


def _edits_among(found: list[Trace], name: str, project: Project | None) -> Iterator[Edit]:
    conversations = {each.number: each for each in conversations_in([trace.conversation for trace in found])}
    seen = set()
    for trace in found:
        conversation, call = conversations.get(trace.conversation), trace.message.detail
        if conversation is None:
            continue
        folder = call.cwd or conversation.cwd
        edited = (name_in(project, path, folder) for path in _written(call.command, call.edited))
        if not any(PurePath(each).is_relative_to(name) for each in edited):
            continue
        results = (each for each in traces.messages_around(trace, 0, 12)[1] if each.detail.call == call.call)
        if any(each.detail.outcome != "ok" for each in results):
            continue
        turn = traces.turn_of(trace, conversation)
        if turn and turn.human != WITHHELD and turn.position not in seen:
            seen.add(turn.position)
            yield Edit(conversation, Step(turn))


def recall_file(path: str, listener: Listener) -> Recollection | None:
    name = name_in(listener.audience.project, path, listener.audience.cwd)
    remarks = sorted(
        [*_insisted_on(name, listener), *_said_of(name, listener)], key=lambda each: each[0].order
    )
    rulings: dict[int, tuple[Step, str]] = {}
    ruled_on: frozenset[str] = frozenset()
    for step, said, rules in remarks:
        # Lifting a rule need not sound like one. It speaks of the same thing, later.
        if said and (rules or len(subject_of(said) & ruled_on) >= 2):
            rulings[step.turn.position] = step, said
            ruled_on |= subject_of(said) - subject_of(name)
    newest = [*rulings.values()][::-1]
    if not (newest := newest[:MOST_RULINGS]):
        return None
    lines = [EVIDENCE, f"What the user said about {cut(name, 120)}, the latest first:"]
    lines += [f"- ({step.day}, {step.turn.id}) {cut(said, RULING_BYTES)}" for step, said in newest]
    latest = newest[0][0]
    return Recollection(
        subject=f"file:{latest.turn.id}",
        lines=lines,
        headline=f"what you said about {PurePath(name).name} on {latest.day}",
        why=f"{name} was about to be edited.",
        source=latest.turn.id,
        sessions=[step.turn.session for step, _ in newest],
    )


def _insisted_on(name: str, listener: Listener) -> Iterator[tuple[Step, str, bool]]:
    """The rules that the person gave in a turn that changed little else."""
    project, base = listener.audience.project, PurePath(name).name
    # An agent writes rules about anything into its instructions and its own memory.
    if has_cue(base, "notebook") or base == "MEMORY.md":
        return
    calls = traces.messages_holding([base], "call", listener.earlier, MOST_MENTIONS, '"edited":')
    for step in (edit.step for edit in _edits_among(calls, name, project)):
        if len(_files_of(step.turn, project)) <= FEW_FILES:
            ruled = (each for each in step.said[:8] if step.rules(each) and judge(each).lasting >= SURELY)
            insisted = [
                each for each in ruled if judge(each).objects or REASON.search(each) or has_cue(each, "rule")
            ]
            yield step, _with_reasons(step, insisted), True


def _said_of(name: str, listener: Listener) -> Iterator[tuple[Step, str, bool]]:
    """What the person said in naming the file, and whether it is a rule."""
    project, base = listener.audience.project, PurePath(name).name
    for kind in ("prompt", "feedback"):
        for trace in traces.messages_holding([base], kind, listener.earlier, MOST_MENTIONS):
            for conversation in conversations_in([trace.conversation]):
                if (turn := traces.turn_of(trace, conversation)) and not turn.scripted:
                    step = Step(turn)
                    # A bare name, such as index.ts, meant the file that the turn went on to change.
                    namesakes = {each for each in _files_of(turn, project) if PurePath(each).name == base}
                    naming = [each for each in step.said if _names(each, name, bare=not namesakes - {name})]
                    ruling = list(filter(step.rules, naming[:3]))
                    stated = [each for each in naming[:3] if is_asserted(each) and not is_order(each)]
                    yield step, _with_reasons(step, ruling or stated), bool(ruling)


def _files_of(turn: Turn, project: Project | None) -> set[str]:
    return {name_in(project, path, turn.cwd) for call in turn.calls for path in call.edited}


def _names(sentence: str, name: str, *, bare: bool) -> bool:
    for word in re.findall(r"[\w./-]*[\w]", sentence):
        parts, own = PurePath(word).parts, PurePath(name).parts
        shorter = min(len(parts), len(own))
        is_whole = word.startswith("/") or len(parts) <= len(own)
        if parts[-shorter:] == own[-shorter:] and is_whole and (bare or len(parts) > 1):
            return True
    return False


def _with_reasons(step: Step, chosen: list[str]) -> str:
    """With the sentences on either side, which say what it refers to and why."""
    places = [place for place, sentence in enumerate(step.said) if sentence in chosen]
    if len(" ".join(step.said)) <= RULING_BYTES:
        return " ".join(step.said) if places else ""
    return " ".join(
        step.said[at] for at in sorted({*places, *(at + 1 for at in places)}) if at < len(step.said)
    )
