"""What the person's own words give a draft: its name and triggers, and the corrections to a run."""

import re
from collections import Counter
from collections.abc import Sequence

from core.text.excerpts import excerpt
from core.text.prose import sentences
from core.text.words import STOP_WORDS, stem, terms, tokens, word_set
from memory.judgement.judge import judge

CHARACTERS_READ = 500
MOST_TRIGGERS = 6
# The fewest words with which a correction says what to do differently.
LEAST_CORRECTION_TERMS = 4

# They turn up in requests for anything.
_GENERIC = word_set("""
    ok okay yes yeah no now again new next time today let need want like help hey hi thanks thank go ahead
    make run use try look see check take same usual way thing work ready good sure one other latest current
    fix bug issue error fail failing broken test tests add update change implement code file files function
    commit project repo app continue don't i'd i'll can't not before after first last out over more still
    proceed done approved lgtm agreed confirm confirmed merged resume retry yep great perfect phase step
""")
_GENERIC_STEMS = frozenset(map(stem, _GENERIC))
_PLACE_IN_THE_WAY = re.compile(
    r"\b(?:first|before|after\w*|then|order|steps?|skill|forgot|missed|skipped|too|also)\b", re.IGNORECASE
)


def is_correction(prompt: str) -> bool:
    """It objects to what the agent did, and not for this once."""
    said = sentences(prompt)[:2]
    # "No!" says little by itself, and "always back up first" need not be an objection.
    verdicts = [judge(each) for each in dict.fromkeys([*said, " ".join(said)]) if each]
    minds = any(each.objects or each.may_last >= 0.5 for each in verdicts)
    return minds and not any(each.once for each in verdicts)


def places_a_step(words: str) -> bool:
    """It says that a step is missing, or where one belongs."""
    return bool(_PLACE_IN_THE_WAY.search(words))


def bears_on(correction: str, skill_text: str) -> bool:
    """Whether it is about the procedure. "No, make the button blue" is only about the task."""
    said = set(terms(correction))
    if len(said) < LEAST_CORRECTION_TERMS:
        return False
    lasts = any(judge(sentence).lasting >= 0.9 for sentence in sentences(correction))
    return places_a_step(correction) or lasts or len(said & set(terms(skill_text))) >= 0.4 * len(said)


def own_words(prompt: str) -> str:
    """The opening paragraph, before any pasted log or code."""
    opening = re.split(r"```|\n\s*\n|\n>", prompt.strip(), maxsplit=1)[0]
    return excerpt(opening[: 4 * CHARACTERS_READ].replace("’", "'"), CHARACTERS_READ)


def telling_words(prompt: str) -> dict[str, str]:
    """By stem and in order, the words that say what a request is about."""
    words = (word for word in tokens(own_words(prompt)) if word.isalpha() and word != "redacted")
    return {stem(w): w for w in words if len(w) > 1 and w not in STOP_WORDS and stem(w) not in _GENERIC_STEMS}


def shared_stems(prompts: Sequence[str], share: float = 0.6) -> list[str]:
    """The commonest first."""
    counts = Counter(root for prompt in prompts for root in telling_words(prompt))
    return [root for root, number in counts.most_common() if number >= share * len(prompts)]


def phrases_from(prompts: Sequence[str]) -> list[str]:
    """A few words of each request, by preference those that the requests share. The commonest is first."""
    shared, requests = shared_stems(prompts), [telling_words(prompt) for prompt in prompts]
    phrases: dict[frozenset[str], str] = {}
    for words in requests:
        anchors = [root for root in shared if root in words]
        # "Refresh local" would also ask for the cache, when every request said "database".
        length = 3 if len(prompts) > 1 and len(anchors) > 2 else 2
        # A request with nothing in common with the others only happened to come before the work.
        if chosen := list(dict.fromkeys([*anchors, *words]))[: length * bool(anchors or not shared)]:
            phrases[frozenset(chosen)] = " ".join(word for root, word in words.items() if root in chosen)
    pairs = sorted(phrases, key=lambda pair: -sum(pair.issubset(words) for words in requests))
    return [phrases[pair] for pair in pairs[:MOST_TRIGGERS]]


def plain_terms(text: str) -> set[str]:
    """So that "bump" names `bump_version.sh`."""
    return set(terms(re.sub(r"[\W_]", " ", text)))
