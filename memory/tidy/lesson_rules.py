"""What only the lessons room can tell about lessons. It puts its functions here at start-up."""

from collections.abc import Callable

from memory.store.entries import Entry

# Whether one tells the agent to run what the other tells it not to.
oppose: Callable[[str, str], bool] = lambda one, other: False  # noqa: E731
# Whether its text has the mark that stops the agent, which a merge must not lose.
stops: Callable[[str], bool] = lambda text: False  # noqa: E731
# Whether the turn that it was filed from would give no such lesson today.
filed_in_error: Callable[[Entry], bool] = lambda entry: False  # noqa: E731
