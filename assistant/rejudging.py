"""What an earlier release picked out of prompts is put before today's judge, once.

Its waiting proposals are withdrawn unless the judge is sure of them, and Tidy up offers to remove its junk.
"""

from agents.messages import message_number
from agents.prompts import typed
from history.conversations import fetch_messages
from memory import proposals
from memory.judgement.forms import has_the_form_of_a_rule
from memory.judgement.judge import judge
from memory.judgement.standalone import stands_alone
from memory.judgement.statements import Statement, heard_in
from memory.models import Note, Proposal
from memory.store.operations import Add
from memory.tidy.one_offs import filed_in_error

AT_A_TIME = 100


def judge_again(_hurry: bool) -> float | None:
    picked = Note.objects.filter(from_person=True, insisted=False, heard="").exclude(agent="")
    notes = list(picked.select_related("proposal")[:AT_A_TIME])
    for note in notes:
        found = [each for each in heard_in(_prompt_of(note)) if _is_from(each, note)]
        is_sure = any(each.sure for each in found)
        if (
            note.proposal
            and note.proposal.state == Proposal.State.PENDING
            and not (is_sure or note.proposal.choice)
        ):
            proposals.withdraw(note.proposal)
        may_last = is_sure or (found and stands_alone(note.text) and _reads_as_a_rule(note.text))
        chance = max([0.01, *(each.chance for each in found)]) if may_last else 0
        Note.objects.filter(pk=note.pk).update(heard=Note.Heard.STATEMENT, chance=chance)
    if notes:
        return 0
    for proposal in proposals.pending().filter(rank=0):
        Proposal.objects.filter(pk=proposal.pk).update(rank=proposals.USUAL_RANK)
        if not proposal.choice and _rests_on_junk(proposal):
            proposals.withdraw(proposal)
    return None


def _reads_as_a_rule(text: str) -> bool:
    return has_the_form_of_a_rule(text) or judge(text).lasting >= 0.5


def _rests_on_junk(proposal: Proposal) -> bool:
    """A lesson that its turn would not give today, or a merge with an entry that should not be there."""
    # The learner compiles many patterns, and only the first start after an upgrade comes here.
    from lessons.learning.hindsight import is_not_borne_out

    if proposal.kind == "lesson":
        offered = (each.text for each in proposals.operations_of(proposal) if isinstance(each, Add))
        return any(is_not_borne_out(text, proposal) for text in offered)
    named = {text for _, text in proposals.entries_named(proposal)}
    return proposal.quote in _junk_quotes() or not named.isdisjoint(filed_in_error())


def _junk_quotes() -> set[str]:
    return set(Note.objects.filter(heard=Note.Heard.STATEMENT, chance=0).values_list("quote", flat=True))


def _prompt_of(note: Note) -> str:
    """Only the whole prompt shows whether the quote was pasted."""
    number = message_number(note.message)
    messages = [each for each in fetch_messages([number]) if note.quote[:40] in each.text] if number else []
    return typed(messages[0].text) if messages else note.quote


def _is_from(statement: Statement, note: Note) -> bool:
    return note.quote in statement.quote or statement.quote in note.quote
