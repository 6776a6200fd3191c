"""What only the lessons room can tell about two lessons. It puts its functions here at start-up."""

from collections.abc import Callable

# Whether one tells the agent to run what the other tells it not to.
oppose: Callable[[str, str], bool] = lambda one, other: False  # noqa: E731
# Whether its text has the mark that stops the agent, which a merge must not lose.
stops: Callable[[str], bool] = lambda text: False  # noqa: E731
