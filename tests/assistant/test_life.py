from hypothesis import given
from hypothesis import strategies as st

from assistant import life
from assistant.life import Stage
from assistant.models import Conversation

HAPPENINGS = {
    "prompt": lambda conversation: life.reply_began(conversation, "Hello", 100),
    "stop": lambda conversation: life.reply_ended(conversation, 100),
    "grew": lambda conversation: life.grew(conversation, 100),
    "abandoned": life.abandon_reply,
    "learned some": lambda conversation: life.learned(conversation, 200),
    "learned all": lambda conversation: life.learned(conversation, None),
}


def after(*happenings):
    conversation = Conversation("session", "toy")
    for name in happenings:
        HAPPENINGS[name](conversation)
    return conversation


def test_a_turn_goes_round_the_stages():
    turn = ["prompt", "stop", "learned all"]
    stages = [life.stage_of(after(*turn[:count])) for count in range(4)]
    assert stages == [Stage.LEARNED, Stage.REPLYING, Stage.ENDED, Stage.LEARNED]


def test_an_interrupted_turn_is_due_at_the_next_prompt():
    assert after("prompt").due_at == 100 + life.QUIET_SECONDS
    assert after("prompt", "prompt").due_at == 100


@given(st.lists(st.sampled_from(list(HAPPENINGS))))
def test_a_reply_is_never_left_with_no_time_to_be_looked_at(happenings):
    conversation = after(*happenings)
    assert conversation.due_at is not None or not conversation.replying
