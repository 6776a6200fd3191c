"""A request or a symptom that an earlier conversation settled."""

from assistant.recall.errors import recall_error
from assistant.recall.telling import Listener, Recollection


def recall_prompt(prompt: str, listener: Listener) -> Recollection | None:
    if not listener.earlier:
        return None
    return recall_error(prompt, listener)
