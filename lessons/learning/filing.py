"""After a turn: file the lesson that it teaches, propose it, or strengthen the one that it repeats."""

from dataclasses import replace

from agents.turn import Turn
from core import config, events
from core.errors import NaseemError
from core.text.excerpts import excerpt
from history.turns import turn_before
from lessons import record, tracking
from lessons.book import Lesson, adding, drafted
from lessons.learning import evidence, widening
from lessons.learning.findings import Finding
from lessons.learning.mistakes import findings_in, settles_denial, takes_back_denial
from lessons.learning.wording import worded
from lessons.matching import guide_for
from lessons.models import LessonEvent
from lessons.record import Kind
from lessons.signs import names
from lessons.stopping.stop_rule import without_mark
from memory import proposals
from memory.after_turn import source_of
from memory.models import By, EntryEdit, Note, Project, Proposal, Scope
from memory.projects import project_or_folder
from memory.store import changes, places
from memory.store.operations import Add, Operation, removing, replacing
from memory.store.purge import purged_at

QUOTES_KEPT = 4
_DOUBTS = {
    "words": "It is in your words, but may have been meant for that moment only.",
    "denial": "You have refused this, and may want to be asked each time.",
    "guardrail": "A guardrail blocked this, and Naseem cannot tell how much it covers.",
    "work-around": "It is inferred from a work-around, and may not hold next time.",
}


def learn(turn: Turn, project: Project | None, live: bool) -> None:
    if not config.settings().capture_lessons or (project and not project.learn_lessons):
        return
    if live:
        tracking.track(turn, project)
        _withdraw_disproved(turn, project)
    before = turn_before(turn) if turn.human else None
    if before:
        _withdraw_guesses(turn, before)
    findings = findings_in(turn, before)
    if live and not any(each.origin == "words" for each in findings):
        tracking.hear_changes_of_mind(turn, project)
    if findings and not _is_spent(turn):
        # What is learned in a folder that is no project belongs to that folder.
        project = project or project_or_folder(turn.cwd)
        # One that is known, or too faint as yet, leaves the turn's lesson to the next.
        themes: set[str] = set()
        for finding in findings:
            if finding.theme not in themes and _take(finding, turn, project, live):
                break
            themes.add(finding.theme)


def _withdraw_disproved(turn: Turn, project: Project | None) -> None:
    """An offer to stop a call is taken back once that call has run and worked."""
    offers = proposals.pending().filter(kind="lesson", details__can_be_disproved=True)
    for offer in offers.filter(details__identity__startswith=_identity("", project)) if turn.calls else ():
        rules = [each.stop_rule for each in _lessons_offered(offer, project)]
        unasked = offer.details["origin"] == "denial"
        # A step may have been taken outside the conversation.
        if any(not rule.allow_after and evidence.lets_through(rule, turn, unasked) for rule in rules):
            proposals.withdraw(offer)


def _lessons_offered(offer: Proposal, home: Project | None) -> list[Lesson]:
    return [drafted(each.text, home) for each in proposals.operations_of(offer) if isinstance(each, Add)]


def _withdraw_guesses(turn: Turn, before: Turn) -> None:
    """What was made of a bare denial gives way to what the person says of it next."""
    from_before = proposals.pending().filter(session=turn.session, message=before.id)
    is_bare = not any(call.feedback for call in before.calls)
    for guess in from_before.filter(details__origin="denial"):
        if is_bare and settles_denial(turn, before):
            proposals.withdraw(guess)
    if takes_back_denial(turn, before):
        LessonEvent.objects.filter(kind=Kind.NOTICED, session=turn.session, message=before.id).delete()


def _take(finding: Finding, turn: Turn, project: Project | None, live: bool) -> bool:
    """Whether it was new, and has been filed or proposed."""
    finding = evidence.with_repeats(finding, turn, project)
    record.note({finding.theme, finding.family}, Kind.NOTICED, project, turn.session, turn.id, turn.at)
    notes = _notes_of(finding, turn)
    if finding.certainty != "sure" and any(note.heard in ("", Note.Heard.STATEMENT) for note in notes):
        # The filer keeps what was said. A guess is worth offering beside it only if it can stop a call.
        if not finding.right:
            return False
        notes = []
    if any(note.asked_scope == Scope.PRINCIPLE for note in notes) and not finding.rule.meets_calls:
        finding = replace(finding, everywhere=True)
    lessons = guide_for(project).lessons
    opposed = [lesson for lesson in lessons if lesson.rule.opposes(finding.rule)]
    known = None if opposed else _known(finding, lessons)
    # One that bans something has been counted already, by its commands.
    if known and live and not known.stop_rule.deny and not known.stop_rule.deny_edits:
        tracking.came_back(known, turn, project, finding.quote)
    is_settled = bool(known) or _keep(finding, opposed, turn, project, live)
    if is_settled:
        record.note([(known or finding).key], Kind.TAUGHT, project, turn.session, turn.id, turn.at)
        _settle(notes, project)
    return is_settled and not known


def _settle(notes: list[Note], project: Project | None) -> None:
    """The filer saw the same sentence, which would otherwise become a fact as well."""
    Note.objects.filter(pk__in=[note.pk for note in notes]).update(
        outcome=Note.Outcome.KNOWN,
        scope=Scope.PROJECT if project else Scope.GENERAL,
        reason="It is kept as a lesson.",
    )


def _known(finding: Finding, lessons: list[Lesson]) -> Lesson | None:
    for lesson, subjects in widening.alike(finding, lessons):
        if widening.covers(subjects, finding.subject):
            return lesson
    return next(
        (each for each in lessons if finding.repeats(each.text, each.tool) or _says_as_much(each, finding)),
        None,
    )


def _says_as_much(lesson: Lesson, finding: Finding) -> bool:
    """The person has minded the same call again, in other words, and offered nothing new in its place."""
    if not (finding.origin == "words" and finding.wrong and finding.objects_to):
        return False
    if not all(names(lesson.text, each.program) for each in finding.rule.prefer):
        return False
    if lesson.rule.forbids(finding.wrong):
        return bool(finding.rule.prefer) or not lesson.rule.adds_something
    taught = LessonEvent.objects.filter(kind=Kind.TAUGHT, lesson=record.digest(lesson.key))
    minded = LessonEvent.objects.filter(kind=Kind.NOTICED, lesson=record.digest(finding.theme))
    return taught.filter(message__in=minded.values("message")).exists()


def _is_spent(turn: Turn) -> bool:
    """A turn teaches once, whatever the person then does with its lesson."""
    taught = LessonEvent.objects.filter(kind=Kind.TAUGHT, session=turn.session, message=turn.id)
    return bool(turn.id) and taught.exists()


def _notes_of(finding: Finding, turn: Turn) -> list[Note]:
    """What the filer has made of the same words."""
    if finding.origin not in ("words", "denial"):
        return []
    waiting = Note.objects.filter(outcome=Note.Outcome.WAITING, from_person=True, insisted=False)
    return [each for each in waiting.filter(session=turn.session, message=turn.id) if _overlap(each, finding)]


def _overlap(note: Note, finding: Finding) -> bool:
    """An objection's lesson may have none of its words, and still stands for it."""
    is_quoted = bool(note.quote) and note.quote in finding.quote
    return is_quoted and (finding.origin == "denial" or finding.covers(note.text))


def _keep(finding: Finding, opposed: list[Lesson], turn: Turn, project: Project | None, live: bool) -> bool:
    """True when it is filed, waits in the Inbox, or was taken out by the person since."""
    if finding.certainty == "faint" or evidence.is_outweighed(finding, turn, project):
        return False
    if opposed and finding.origin != "words":
        if live and finding.certainty == "sure":
            tracking.offer_to_retire(opposed[0], turn, "A later run found the opposite.", finding.quote)
        return False
    home = None if finding.everywhere else project
    removed_at = _removed_at(finding, home)
    if removed_at > turn.at:
        return True
    doubt = _doubt(finding, live, was_removed=bool(removed_at))
    # Proposals that were made before findings had themes go by the key.
    identities = [_identity(name, home) for name in (finding.theme, finding.key)]
    offered = Proposal.objects.filter(kind="lesson", details__identity__in=identities)
    if finding.origin != "words" and offered.filter(state=Proposal.State.SKIPPED).exists():
        return False
    waiting = offered.filter(state=Proposal.State.PENDING).first()
    if doubt and waiting:
        _add_evidence(waiting, finding, turn)
        return True
    outdated = [each for each in opposed if (each.scope == Scope.GENERAL) == (home is None)]
    finding = _with_what_waits(finding, waiting, home) if waiting else finding
    if _file_or_propose(finding, outdated, turn, home, live, doubt) and waiting:
        proposals.withdraw(waiting)
    return True


def _identity(name: str, home: Project | None) -> str:
    return f"{home.pk if home else ''}:{name}"


def _file_or_propose(
    finding: Finding, outdated: list[Lesson], turn: Turn, home: Project | None, live: bool, doubt: str
) -> bool:
    """Whether it was filed."""
    text, addition = _widened(finding, home) or _added(finding, home, live)
    if not addition:
        return False
    operations = [*(removing(each.entry) for each in outdated), *addition]
    if not doubt:
        try:
            changes.apply(operations, by=By.FILER, source=source_of(turn, finding.quote))
        except NaseemError as error:
            doubt = f"It could not be filed: {error}"
    if doubt:
        _propose(finding, turn, text, operations, outdated, doubt, _identity(finding.theme, home))
    return not doubt


def _with_what_waits(finding: Finding, waiting: Proposal, home: Project | None) -> Finding:
    """Filing it settles the proposal, whose own call must not be lost."""
    for _, subjects in widening.alike(finding, _lessons_offered(waiting, home)):
        return replace(finding, text=widening.widened(finding, subjects) or finding.text)
    return finding


def _widened(finding: Finding, home: Project | None) -> tuple[str, list[Operation]] | None:
    """One that stops the agent is left as the person agreed to it."""
    own = [each for each in guide_for(home).lessons if each.scope == Scope.PROJECT and not each.is_marked]
    for lesson, subjects in widening.alike(finding, own):
        if text := widening.widened(finding, subjects):
            return text, [replacing(lesson.entry, text)]
    return None


def _added(finding: Finding, home: Project | None, live: bool) -> tuple[str, list[Operation]]:
    # Another wording could not be widened later.
    text = worded(finding) if live and not finding.frame else finding.text
    return text, adding(text, home, finding.tool)


def _doubt(finding: Finding, live: bool, was_removed: bool) -> str:
    if not live:
        return "It comes from an earlier or scripted conversation."
    if was_removed and finding.origin != "words":
        return "You removed this lesson once, and the mistake has happened again since."
    return "" if finding.certainty == "sure" else _DOUBTS[finding.origin]


def _removed_at(finding: Finding, home: Project | None) -> float:
    """When the person last undid, deleted or purged this lesson; 0 if never."""
    keys = [places.LESSONS, *places.layers_of(places.key_in(home, places.LESSONS))]
    removals = EntryEdit.objects.filter(key__in=keys).exclude(before="").exclude(change__by=By.FILER)
    times = [
        at
        for text, at in removals.values_list("before", "change__at")
        if finding.repeats(without_mark(text), finding.tool)
    ]
    return max((at.timestamp() for at in (*times, purged_at(finding.text, keys[1])) if at), default=0)


def _propose(
    finding: Finding,
    turn: Turn,
    text: str,
    operations: list[Operation],
    outdated: list[Lesson],
    doubt: str,
    identity: str,
) -> None:
    instead = f" in place of “{excerpt(outdated[0].text)}”" if outdated else ""
    proposals.propose(
        "lesson",
        f"Keep the lesson “{excerpt(text, 400)}” in {places.label(operations[-1].key)}{instead}",
        operations,
        reason=doubt,
        source=source_of(turn, finding.quote),
        details={
            "identity": identity,
            "origin": finding.origin,
            "can_be_disproved": finding.can_be_disproved,
            "quotes": [_evidence(finding, turn)],
        },
        identity=identity,
    )


def _add_evidence(proposal: Proposal, finding: Finding, turn: Turn) -> None:
    proposal.details["quotes"] = [*proposal.details["quotes"], _evidence(finding, turn)][-QUOTES_KEPT:]
    proposal.save(update_fields=["details"])
    events.publish("proposals")


def _evidence(finding: Finding, turn: Turn) -> dict[str, str]:
    return {"quote": excerpt(finding.quote, 400), "session": turn.session, "message": turn.id}
