"""After a turn: what the person said becomes notes, for the filer to decide."""

from collections.abc import Callable
from functools import cache

from agents.turn import Turn
from core.state import held
from memory.after_turn import source_of
from memory.facts import visible_entries
from memory.filing.feedback import precedents
from memory.filing.merging import closest
from memory.filing.trust import FROM_A_TOOL
from memory.filing.written_down import WrittenDown, takes_up, written_down
from memory.judgement.correction import contradiction
from memory.judgement.statements import Statement, heard_in
from memory.models import Note, Project, Scope
from memory.store.operations import clean

REMARKS_A_TURN = 2

# Each says whether these words of a turn are kept by an upper package, and so are not for every agent.
claimants: list[Callable[[Turn, str], bool]] = held([])


def typed_in(turn: Turn) -> list[str]:
    """Its prompt, and any answer to the agent's questions. The reason for a denial is for lessons."""
    answers = (call.feedback for call in turn.calls if call.outcome == "ok")
    return list(filter(None, (turn.human, *answers)))


def note_what_was_said(turn: Turn, project: Project | None, live: bool) -> None:
    # A sentence is weighed whole and then part by part, and most are one part.
    @cache
    def contradictions(text: str) -> set[str]:
        return {contradiction(text, entry.text) for entry in closest(text, visible_entries(project))}

    led_to_work = bool(turn.calls) or turn.interrupted
    heard = [
        each for said in typed_in(turn) for each in heard_in(said, precedents(), contradictions, led_to_work)
    ]
    heard = [each for each in heard if not (live and any(claims(turn, each.quote) for claims in claimants))]
    if live and (written := written_down(turn)):
        _note_what_was_written(written, turn, project)
        # The agent has put the point better, and with its reason.
        heard = [each for each in heard if not (each.points or takes_up(" ".join(written.texts), each.text))]
    chosen = [each for each in heard if each.sure]
    if live:
        chosen += _worth_watching([each for each in heard if not each.sure], bool(chosen), project)
    for statement in chosen:
        Note.objects.create(
            text=clean(statement.text),
            project=project,
            cwd=turn.cwd,
            from_person=True,
            heard=_kind_of(statement),
            chance=statement.chance,
            asked_scope=statement.scope,
            doubt="" if live else "It comes from an earlier or scripted conversation.",
            **source_of(turn, statement.quote).fields(),
        )


def _note_what_was_written(written: WrittenDown, turn: Turn, project: Project | None) -> None:
    for text in written.texts:
        Note.objects.create(
            text=clean(text),
            project=project,
            cwd=turn.cwd,
            from_person=True,
            heard=Note.Heard.STATEMENT,
            asked_scope=Scope.GENERAL if written.is_personal else Scope.PROJECT,
            doubt=FROM_A_TOOL * written.is_suspect,
            **source_of(turn, written.quote).fields(),
        )


def _worth_watching(unsure: list[Statement], has_sure: bool, project: Project | None) -> list[Statement]:
    """The unsure ones to keep. A bare "remember that" needs no note when it means a sure statement."""
    pointers = [each for each in unsure if each.points and not has_sure][:1]
    remarks = sorted(
        (each for each in unsure if not each.points), key=lambda each: (not each.disputes, -each.chance)
    )
    keeps_history = project is None or project.keep_history
    return pointers + [each for each in remarks if keeps_history or each.disputes][:REMARKS_A_TURN]


def _kind_of(statement: Statement) -> str:
    return (
        Note.Heard.STATEMENT
        if statement.sure
        else Note.Heard.POINTER
        if statement.points
        else Note.Heard.REMARK
    )
