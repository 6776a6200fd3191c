"""When a prompt may hold something lasting, the agent is invited to note it."""

from agents.prompts import typed
from assistant.briefing.compose import Briefing
from assistant.briefing.sections import Audience
from assistant.models import Conversation
from memory.facts import visible_entries
from memory.judgement.statements import worth_asking
from memory.privacy import asks_not_to_keep

INVITATION = (
    "<naseem-ask>If this message states, corrects or asks you to remember something that will still hold "
    "in later conversations, call Naseem's `note` tool with it as one sentence that stands alone, reason "
    "included. If it is only about this task, do nothing. Do not mention this line.</naseem-ask>"
)


def invite(conversation: Conversation, audience: Audience, prompt: str) -> str:
    # A prompt that is off the record starts no reply that Naseem follows.
    if not conversation.replying or asks_not_to_keep(prompt):
        return ""

    def entries() -> list[str]:
        return [entry.text for entry in visible_entries(audience.project)]

    if not worth_asking(typed(prompt), entries):
        return ""
    Briefing(INVITATION).keep_receipt("Invitation to note", audience, conversation.session)
    return INVITATION
