"""Drafts of skills and edits to them. Whoever wrote them, they wait in the Inbox."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import count
from typing import Any

from agents.turn import Turn
from core.errors import NaseemError
from core.files import read_bytes
from core.text.excerpts import excerpt
from core.text.redaction import redact
from history.scope import project_of
from memory import proposals
from memory.after_turn import source_of
from memory.models import Project, Proposal
from memory.projects import lasting_name
from memory.store.journal import Source, digest
from memory.store.operations import Add, Operation, Write
from skills import library, manifest
from skills.learning import triggers as trying
from skills.learning.steps import Step, is_everyday
from skills.learning.wording import bears_on, own_words, plain_terms, telling_words
from skills.manifest import FILE_NAME, MAX_DESCRIPTION, MAX_NAME, Manifest
from skills.matching import VERSION, Request

DRAFT = "skill"
EDIT = "skill-edit"
MAX_STEPS_CHARACTERS = 50_000
CORRECTIONS = "## Corrections"
# Steps that overlap this much are the same procedure.
SAME_PROCEDURE = 0.6


def learn_skill(
    name: str,
    description: str,
    steps: str,
    triggers: str,
    not_for: str,
    source: Source,
    project: Project | None,
) -> str:
    """An agent's draft. Under the name of a skill that exists, it is an edit of that skill."""
    if not (folder := manifest.slug(name)) or folder == library.RESERVED_NAME or re.search(r"[/\\]", name):
        raise NaseemError("Give the skill a name of its own in letters and hyphens, such as cut-release.")
    if not 0 < len(description.strip()) <= MAX_DESCRIPTION:
        raise NaseemError(f"The description needs 1 to {MAX_DESCRIPTION:,} characters.")
    if not steps.strip() or len(steps) + len(triggers) + len(not_for) > MAX_STEPS_CHARACTERS:
        raise NaseemError(f"The steps need 1 to {MAX_STEPS_CHARACTERS:,} characters.")
    existing = library.find(folder)
    base = manifest.made_strict(existing.manifest, folder) if existing else Manifest({"name": folder}, "")
    if existing and not existing.serves(project):
        raise NaseemError(f"Another project has a skill named {folder}. Give this one another name.")
    homes = [project] if project else []
    phrases = manifest.split_phrases(triggers)
    phrases += trying.by_number(" ".join([folder, description, triggers, steps])) if phrases else []
    trial = trying.tried(phrases, steps, homes)
    lists = {"triggers": ", ".join(trial.kept), "not-for": not_for}
    fields = _fields(base, description, lists, {} if existing else _learned_in(homes))
    text = manifest.render(manifest.made_strict(Manifest(fields, f"\n{redact(steps).strip()}\n"), folder))
    if existing and text.encode() == _content(folder):
        return f"The skill {folder} already says this."
    summary = f"{'Rewrite' if existing else 'Learn'} the skill {folder}: {excerpt(description, 240)}"
    reason = "An agent drafted it with learn_skill." + f" {trial}" * bool(phrases)
    made = _propose(folder, text, summary, reason, source, {"by_agent": True})
    if made is None:
        return "That draft is already in the user's Inbox, or they have skipped it."
    for earlier in (
        proposals.pending().filter(details__name=folder, details__by_agent=True).exclude(pk=made.pk)
    ):
        proposals.withdraw(earlier)
    return (
        f"Drafted. It waits in the user's Inbox as proposal {made.pk}, and is not used until they approve it."
        + f" {trial}" * bool(trial.dropped)
    )


def _fields(
    base: Manifest, description: str, lists: dict[str, str], origin: dict[str, str]
) -> dict[str, Any]:
    given = {key: ", ".join(manifest.split_phrases(value)) for key, value in lists.items() if value.strip()}
    metadata = {key: redact(value) for key, value in (base.metadata | given | origin).items()}
    return base.fields | {"description": redact(description)} | ({"metadata": metadata} if metadata else {})


def is_known(signatures: Sequence[str], conversations: int = 1) -> bool:
    """Whether these steps were offered before. A waiting draft gives way to one with more to go on."""
    steps = set(signatures)
    special = {each for each in steps if not is_everyday(each)}
    earlier = Proposal.objects.filter(kind=DRAFT, details__has_key="steps").exclude(
        state=Proposal.State.STALE
    )
    for proposal in earlier.defer("operations"):
        theirs = set(proposal.details["steps"])
        is_the_same = len(theirs & steps) >= SAME_PROCEDURE * min(len(theirs), len(steps))
        is_the_same |= bool(special) and special <= theirs
        is_better_founded = conversations > len(proposal.details["quotes"]) + 1 and len(steps) >= len(theirs)
        has_more = theirs < steps or (is_the_same and is_better_founded)
        if has_more and proposal.state == Proposal.State.PENDING:
            proposals.withdraw(proposal)
        elif is_the_same:
            return True
    return any(
        all(step.casefold() in skill.full_text for step in steps) for skill in library.enabled_skills()
    )


def draft_procedure(steps: Sequence[Step], asked: Sequence[Turn], correction: Turn | None = None) -> None:
    """`asked` are the turns that asked for the steps, newest first. It needs a trigger that holds."""
    signatures = [step.signature for step in steps if not step.is_edit]
    commands = ["edit " * step.is_edit + _as_code(step.text) for step in steps]
    homes = list(dict.fromkeys(filter(None, (project_of(turn.cwd) for turn in asked))))
    wanted = trying.candidates([turn.human for turn in asked], steps)
    trial = trying.tried(wanted, " ".join(signatures), homes, [turn.id for turn in asked])
    if not (triggers := trial.kept):
        return
    title = "release a version" if VERSION in triggers[0] else triggers[0]
    name = _free_name(manifest.slug(title) or manifest.slug(signatures[-1]))
    telling = [each for each in dict.fromkeys(signatures) if not is_everyday(each)] or signatures
    example = next((turn for turn in asked if Request(turn.human).asks_for(triggers[0])), None)
    request = excerpt(own_words(example.human), 120) if example else triggers[0]
    description = (
        f"The user's way to {title}, with {', '.join(telling)}. "
        f"Use when asked something like “{request}”. "
        "Not for questions that only ask how it works."
    )
    evidence = [*asked, *filter(None, [correction])]
    metadata = {"triggers": ", ".join(triggers), "not-for": "explain", **_learned_in(homes)}
    draft = Manifest(
        {"description": description, "metadata": metadata}, _body(title, commands, evidence, correction)
    )
    reason = (
        "You corrected the agent, and these steps followed."
        if correction
        else (f"These steps recurred in {len(asked)} conversations.")
    )
    summary = f"Learn the skill {name}: {', then '.join(commands)}"
    details = {"steps": signatures, "quotes": [_quote(turn) for turn in evidence]}
    text = manifest.render(manifest.made_strict(draft, name))
    named = plain_terms(" ".join(triggers))
    shown = correction or example or max(asked, key=lambda turn: len(named & {*telling_words(turn.human)}))
    _propose(name, text, summary, f"{reason} {trial}", source_of(shown, own_words(shown.human)), details)


def _body(title: str, commands: list[str], evidence: list[Turn], correction: Turn | None) -> str:
    sections = [
        f"# {title.capitalize()}",
        "## Steps",
        "Run these in order. If one fails, stop and tell the user."
        + " Take each `<placeholder>` from the request, or ask."
        * any(re.search(r"<[\w-]+>", each) for each in commands),
        "\n".join(
            f"{number}. {command[0].upper()}{command[1:]}" for number, command in enumerate(commands, 1)
        ),
        *([CORRECTIONS, f"- {own_words(correction.human)}"] if correction else []),
        "## Evidence",
        "\n".join(dict.fromkeys(f"- {_day(turn)}, conversation {turn.session}" for turn in evidence)),
    ]
    return "\n" + "\n\n".join(sections) + "\n"


def propose_correction(name: str, words: str, turn: Turn) -> None:
    """Corrections that still wait are taken along, since approving one would make the others stale."""
    if (skill := library.find(name)) is None or skill.problem:
        return
    if words.casefold() in skill.full_text or not bears_on(words, skill.manifest.body):
        return
    waiting = list(proposals.pending().filter(kind=EDIT, details__name=name, details__has_key="quotes"))
    quotes = [quote for each in waiting for quote in each.details["quotes"] if quote["quote"] != words]
    quotes.append(_quote(turn, words))
    text = _with_corrections((_content(name) or b"").decode(), [quote["quote"] for quote in quotes])
    summary = f"Add to the skill {name}: " + ", ".join(f"“{quote['quote']}”" for quote in quotes)
    reason = "You corrected a run that followed this skill."
    if _propose(name, text, summary, reason, source_of(turn, words), {"quotes": quotes}):
        for each in waiting:
            proposals.withdraw(each)


def _with_corrections(text: str, corrections: list[str]) -> str:
    ending = "\r\n" if "\r\n" in text else "\n"
    bullets = "".join(f"- {words}{ending}" for words in corrections)
    if heading := re.search(rf"^{CORRECTIONS}\r?\n(?:(?!#).*\n)*?(?=- )", text, re.MULTILINE):
        return text[: heading.end()] + bullets + text[heading.end() :]
    note = "The user said this after earlier runs. Where it differs from the steps above, it wins."
    return (ending * 2).join([text.rstrip(), CORRECTIONS, note, bullets])


def _propose(
    name: str, text: str, summary: str, reason: str, source: Source, details: dict[str, Any]
) -> Proposal | None:
    """All that is new in `text` has been masked. Masking the rest would spoil a skill's examples."""
    current = _content(name)
    write = Write(library.key_of(name), text.encode(), expect=digest(current), verbatim=True)
    details = {
        **details,
        "name": name,
        "change_summary": f"{'Edited' if current else 'Learned'} the skill {name}",
    }
    if current is not None:
        return proposals.propose(EDIT, summary, [write], reason=reason, source=source, details=details)
    operations: list[Operation] = [write, Add(library.SWITCHES, name)]
    reason = f"{reason} Approving it switches it on."
    return proposals.propose(DRAFT, summary, operations, reason=reason, source=source, details=details)


def _learned_in(projects: Sequence[Project]) -> dict[str, str]:
    names = [lasting_name(each) for each in projects]
    return {"learned": "true", **({"projects": "\n".join(names)} if names else {})}


def _content(name: str) -> bytes | None:
    return read_bytes(library.root() / name / FILE_NAME)


def _free_name(wanted: str) -> str:
    taken = {
        library.RESERVED_NAME,
        *proposals.pending().filter(kind=DRAFT).values_list("details__name", flat=True),
    }
    stem = wanted[: MAX_NAME - 4].rstrip("-") or "procedure"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name not in taken and not library.find(name))


def _quote(turn: Turn, words: str = "") -> dict[str, str]:
    return {"quote": words or own_words(turn.human), "session": turn.session, "message": turn.id}


def _as_code(command: str) -> str:
    return f"`` {command} ``" if "`" in command else f"`{command}`"


def _day(turn: Turn) -> str:
    return f"{datetime.fromtimestamp(turn.at):%Y-%m-%d}"
