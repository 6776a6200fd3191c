"""Work that recurs: the same steps, in the same order, in three conversations or more."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from agents.turn import Turn
from history.turns import turn_before, turns_of
from skills.learning import drafts
from skills.learning.merging import merged
from skills.learning.steps import Step, is_everyday, is_housekeeping, steps_of
from skills.learning.triggers import by_number
from skills.learning.wording import plain_terms, shared_stems, telling_words

LEAST_CONVERSATIONS = 3
LEAST_STEPS = 3
MOST_CONVERSATIONS_COMPARED = 5
# Three steps belong together when they lie within this many; the procedure is sought this far around them.
WINDOW = 6
REACH = 8
MOST_CANDIDATES = 12
# With more to fill in than a request would give, the runs only used the same programs.
MOST_PLACEHOLDERS = 3

# A conversation's steps, each as the position of its turn and its signature.
Steps = Sequence[tuple[int, str]]
Triple = tuple[str, str, str]


def draft_recurring(trails: Mapping[str, Steps], changed: set[str]) -> None:
    """`trails` is by conversation, newest first. Only work that a changed one took part in is considered."""
    places = _places(trails, changed)
    recurring = [triple for triple, where in places.items() if len(where) >= LEAST_CONVERSATIONS]
    recurring.sort(key=lambda triple: (sum(map(is_everyday, triple)), -len(places[triple])))
    considered: list[set[str]] = []
    for triple in recurring:
        if len(considered) < MOST_CANDIDATES and not any(steps.issuperset(triple) for steps in considered):
            newest = list(places[triple].items())[:MOST_CONVERSATIONS_COMPARED]
            around = {each: trails[each][max(at - REACH, 0) : at + WINDOW + REACH] for each, at in newest}
            considered.append(_consider(triple, around))


def _places(trails: Mapping[str, Steps], changed: set[str]) -> dict[Triple, dict[str, int]]:
    """Where each conversation has the triples of the changed ones."""
    spread = Counter(signature for steps in trails.values() for signature in {each for _, each in steps})
    common = {signature for signature, number in spread.items() if number >= LEAST_CONVERSATIONS}
    wanted = {triple for session in changed for triple, _ in _triples(trails.get(session, []), common)}
    places: defaultdict[Triple, dict[str, int]] = defaultdict(dict)
    involved = {signature for triple in wanted for signature in triple}
    for session, steps in trails.items() if wanted else ():
        for triple, at in _triples(steps, involved):
            if triple in wanted:
                places[triple][session] = at
    return places


def _triples(steps: Steps, among: set[str]) -> Iterator[tuple[Triple, int]]:
    for at, (_, first) in enumerate(steps):
        if first in among:
            later = [each for _, each in steps[at + 1 : at + WINDOW] if each in among]
            for pair in dict.fromkeys(combinations(later, 2)):
                triple = (first, *pair)
                # A procedure may use one program twice, but testing twice is no two steps.
                is_padded = any(triple.count(each) > 1 and is_everyday(each) for each in triple)
                if not (is_padded or (is_everyday(first) and all(map(is_housekeeping, pair)))):
                    yield triple, at


def _consider(triple: Triple, around: dict[str, Steps]) -> set[str]:
    """Returns the steps that every one of these stretches has."""
    shared = set.intersection(*({signature for _, signature in steps} for steps in around.values()))
    core = {signature for signature in shared if not is_everyday(signature)} or set(triple)
    runs = [_turns(session, steps, core) for session, steps in around.items()]
    if not all(runs):
        return shared
    steps = merged([_steps_taken(turns) for turns in runs])
    commands = [step for step in steps if not step.is_edit]
    signatures = [step.signature for step in commands]
    asked = [_asking(turns) for turns in runs]
    edited = sum(any(call.edited for turn in turns for call in turn.calls) for turns in runs) > len(runs) / 2
    if _is_procedure(commands, [turn.human for turn in asked], edited) and not drafts.is_known(
        signatures, len(asked)
    ):
        drafts.draft_procedure(steps, asked)
    return shared


def _turns(session: str, steps: Steps, core: set[str]) -> list[Turn]:
    """The turns in which the work was done."""
    first, *_ = positions = [position for position, signature in steps if signature in core]
    lone_steps = {position for position, number in Counter(at for at, _ in steps).items() if number == 1}
    # Work that is asked for a step at a time has its everyday steps in turns of their own.
    if len(set(positions)) > 1 or first in lone_steps:
        positions = [position for position, _ in steps]
    return turns_of(session, after=positions[0] - 1, until=positions[-1])


def _steps_taken(turns: list[Turn]) -> list[Step]:
    """A file that the steps name may have been edited a turn earlier, before the person said to go ahead."""
    steps = [step for turn in turns for step in steps_of(turn, with_edits=True)]
    named = {word for step in steps if not step.is_edit for word in step.words}
    before = turn_before(turns[0])
    earlier = steps_of(before, with_edits=True) if before else []
    return [*dict.fromkeys(each for each in earlier if each.is_edit and each.text in named), *steps]


def _asking(turns: list[Turn]) -> Turn:
    """The first that has a step out of the ordinary and says what it is for, unlike "go ahead"."""
    telling = [turn for turn in turns if telling_words(turn.human)]
    special = (turn for turn in telling if not all(is_everyday(step.signature) for step in steps_of(turn)))
    return next(special, (telling or turns)[0])


def _is_procedure(steps: list[Step], prompts: list[str], edited: bool) -> bool:
    """The more everyday the commands, the more alike the requests must be."""
    # One program run again and again on different input is an enquiry, and its steps are all placeholder.
    special = len(
        {
            step.signature if "<" in step.text else step.text
            for step in steps
            if not is_everyday(step.signature)
        }
    )
    if len(steps) < LEAST_STEPS or not any(prompts) or len(_placeholders(steps)) > MOST_PLACEHOLDERS:
        return False
    if special > 1:
        # What follows a change to the code is how any task ends, unless the requests ask for it.
        text = " ".join(step.text for step in steps)
        return not edited or bool(by_number(text) or plain_terms(text).intersection(shared_stems(prompts)))
    alike = len(shared_stems(prompts, share=1))
    if special == 1:
        return alike > edited and len({step.signature for step in steps}) >= LEAST_STEPS
    # Checks that follow a change to the code end every task. Run by themselves, they are the task.
    checks = {step.signature for step in steps if not is_housekeeping(step.signature)}
    return alike > 1 and not edited and len(checks) >= LEAST_STEPS


def _placeholders(steps: list[Step]) -> set[str]:
    """The agent writes commit messages and release notes, and picks the files, by itself."""
    asked = (step.text for step in steps if not step.signature.startswith(("git", "gh ")))
    return {name for text in asked for name in re.findall(r"<[\w-]+>", text)}
