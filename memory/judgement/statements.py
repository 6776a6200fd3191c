"""What a person said in a prompt that may still matter in another conversation."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from core.text.prose import Sentence, as_sentence, is_supposed
from core.text.words import phrases, tokens
from memory.judgement.correction import CORRECTING, complains, may_correct
from memory.judgement.cues import cues
from memory.judgement.forms import (
    NEVER,
    bar_for,
    bar_when_only_told,
    is_a_statement,
)
from memory.judgement.inviting import invites
from memory.judgement.judge import Judgement, judge
from memory.judgement.openers import bare, is_an_aside, is_for_keeps, is_outright, says_remember
from memory.judgement.own_words import answers_by_number, may_open_another_voice, own_sentences
from memory.judgement.precedents import Precedent, swayed
from memory.judgement.profile import assistant_values, profile_values, speaks_of_themselves
from memory.judgement.remembering import asks_to_remember, told_to_remember
from memory.judgement.scope import SCOPES, Scope, chances
from memory.judgement.standalone import (
    goes_on_in,
    leans_on_its_neighbours,
    retracts,
    stands_alone,
    statements_in,
)

# The chance of lasting that is enough for a name, for a town or after "remember,", after "by the way",
# and for the like of what the person has kept.
SURE_OF_A_NAME = 0.05
SURE_AFTER_A_REMINDER = 0.3
SURE_OF_AN_ASIDE = 0.9
SURE_BY_PRECEDENT = 0.95
# A prompt with more sentences than this is a specification, whose rules hold for its task.
LONGEST_MESSAGE = 10
# Beyond this many, a prompt that leads to no work is the discussion of a design.
SHORT_MESSAGE = 2
# Sentences in which a correction is looked for while the hook waits.
CORRECTION_WITHIN = 3

Known = Callable[[str], set[str]]

_REQUESTS = {"command", "request"}
# What the person wants done about a change is no part of the news.
_A_CHORE = re.compile(r"(?i), (?:so |please )?(?!use|not)[a-z]+ (?:it|them|the [\w./-]+(?: \w+)?)\W*$")
_BUILDS = re.compile(r"(?i)(?:implement|build|code)\b")
# "We use Bootstrap 3. Upgrade it" tells of what is about to end.
_SUPERSEDES = phrases("(?:replace|swap|upgrade|migrate|port|switch|move) (?:it|them|that|to|off|away)")


@dataclass(frozen=True)
class Statement:
    text: str
    # The person's own words.
    quote: str
    scope: Scope
    # That it may hold something lasting.
    chance: float
    # It may be filed unasked.
    sure: bool = False
    # It seems to contradict an entry.
    disputes: bool = False
    # It asks to remember what is said elsewhere in the exchange.
    points: bool = False


def _nothing(_text: str) -> set[str]:
    return set()


def lasting_statements(prompt: str) -> list[Statement]:
    return [statement for statement in heard_in(prompt) if statement.sure]


def worth_asking(prompt: str, entries: Callable[[], Sequence[str]] = tuple) -> bool:
    """Whether the agent is to be invited to note something. Not for what will be filed anyway."""
    said = own_sentences(prompt)
    if any(
        invites(each.text) and not _Reading(said, at, led_to_work=True).files_itself()
        for at, each in enumerate(said)
    ):
        return True
    # The agent can tell a correction from a bug report far better than the filer can.
    opening = (each.text for each in said[:CORRECTION_WITHIN] if "once" not in cues(each.text))
    return any(may_correct(bare(text), entries) for text in opening)


def heard_in(
    prompt: str,
    precedents: Sequence[Precedent] = (),
    known: Known = _nothing,
    led_to_work: bool = False,
) -> list[Statement]:
    """`known` says how surely a sentence contradicts any entry. A correction is worth as much as its fact."""
    said = own_sentences(prompt)
    found: dict[str, Statement] = {}
    for at, sentence in enumerate(said):
        # A reason that went along with its statement is not one of its own.
        if not any(each.sure and each.quote.endswith(f" {sentence.text}") for each in found.values()):
            for statement in _Reading(said, at, led_to_work).statements(precedents, known):
                found.setdefault(statement.text, statement)
    return list(found.values())


class _Reading:
    """One sentence, among those of its prompt."""

    def __init__(self, said: list[Sentence], at: int, led_to_work: bool) -> None:
        self._was_only_told = not led_to_work and len(said) <= SHORT_MESSAGE
        self._sentence, self._count = said[at], len(said)
        self._following = next(
            (each.text for each in said[at + 1 : at + 2] if each.line == said[at].line), ""
        )
        before = next((each.text for each in said[max(at - 1, 0) : at] if each.line == said[at].line), "")
        self._leads_in = said[at].text.endswith(":") and at + 1 < len(said)
        self._leans = bool(said[at].lead_in) or leans_on_its_neighbours(before, self._following)
        self._beside_a_request = any(
            _REQUESTS.intersection(cues(bare(each.text))) for each in said[:at]
        ) or any(_BUILDS.match(bare(each.text)) for each in said[at + 1 :])
        self._complains = any(complains(each.text) for each in said[at : at + 2])
        self._is_doubtful = retracts(self._following) or any(
            may_open_another_voice(each.text) for each in said[: at + 1] if not is_for_keeps(each.text)
        )
        # "Remember this." may stand as a sentence of its own, on either side.
        beside = [each.text for each in said[max(at - 1, 0) : at + 2] if not bare(each.text)]
        self._marked = any(map(is_for_keeps, [*beside, said[at].lead_in]))

    def files_itself(self) -> bool:
        return any(
            _is_whole(bare(part)) and _at_its_best(part).lasting >= self._bar(part) for part in self._parts()
        )

    def statements(self, precedents: Sequence[Precedent], known: Known) -> Iterator[Statement]:
        sentence = self._sentence.text
        # The whole sentence is weighed, since "rerun CI" shows that "I removed the cache" is a chore.
        against = set() if "once" in cues(sentence) else known(bare(sentence))
        if self._complains and not is_for_keeps(sentence):
            against, known = {"apparent"} if against else set(), _nothing
        found = [
            each for part in self._parts() if (each := self._statement(part, precedents, known, against))
        ]
        if any(each.sure for each in found):
            yield from (each for each in found if each.sure)
        elif against & CORRECTING and not is_supposed(sentence):
            chance = judge(sentence).may_last
            news = as_sentence(bare(_A_CHORE.sub("", sentence)))
            yield Statement(news, sentence, "project", chance, disputes=True)
        elif (told_to_remember(sentence) or asks_to_remember(sentence)) and not self._leads_in:
            whole = f"{sentence} {self._following}" if retracts(self._following) else sentence
            yield Statement(whole, whole, "project", judge(sentence).may_last, points=True)
        elif found:
            yield from found
        elif invites(sentence) and "once" not in cues(sentence):
            yield Statement(sentence, sentence, "project", judge(sentence).may_last)

    def _parts(self) -> Iterator[str]:
        """What it states, other than for this moment or for argument's sake."""
        sentence = self._sentence.text
        if answers_by_number(sentence):
            return
        if sentence.endswith(":") or "once" in cues(sentence) or "once" in cues(self._sentence.lead_in):
            return
        for part in statements_in(sentence):
            is_passing = judge(part).once and not (self._marked or is_for_keeps(part))
            if (
                len(tokens(bare(part))) > 1
                and not is_passing
                and not is_supposed(sentence.partition(part)[0])
            ):
                yield part

    def _statement(
        self, part: str, precedents: Sequence[Precedent], known: Known, against: set[str]
    ) -> Statement | None:
        """`against` is how the whole sentence stands to the entries."""
        text, found, bar = bare(part), _at_its_best(part), self._bar(part)
        is_a_correction = bool(against & CORRECTING)
        alone = known(text)
        corrects = "restated" in alone or (is_a_correction and "sure" in alone)
        corrects &= {*_REQUESTS, "failure"}.isdisjoint(cues(text)) and not _A_CHORE.search(text)
        if not (corrects or found.lasting >= min(bar, 0.5) or invites(part)):
            return None
        scope, lasting = _place(text, found, precedents)
        # A decision of the person's about its like counts for more than its form.
        was_wanted = lasting > max(found.lasting + 0.02, SURE_BY_PRECEDENT)
        has_a_form = self._bar_by_form(part) < NEVER
        is_a_report = "apparent" in against and not (corrects or is_a_correction or has_a_form)
        sure = _is_whole(text) and (corrects or was_wanted or lasting >= bar) and not is_a_report
        if not (sure or invites(part)):
            return None
        return Statement(*self._in_full(part, scope), scope, found.may_last, sure)

    def _in_full(self, part: str, scope: Scope) -> tuple[str, str]:
        """Its text and its quote, with what leads into it and the reason that follows."""
        text, quote = bare(part), self._sentence.text
        if lead_in := bare(self._sentence.lead_in):
            text, quote = f"{lead_in}: {text}", f"{self._sentence.lead_in} {quote}"
        if self._sentence.text.endswith(part) and scope != "user" and goes_on_in(self._following):
            reason = as_sentence(self._following.rstrip(".!"))
            return f"{as_sentence(text)} {reason}", f"{quote} {self._following}"
        return as_sentence(text), quote

    def _bar(self, part: str) -> float:
        if self._is_doubtful:
            return NEVER
        if not self._was_only_told or self._leans:
            return self._bar_by_form(part)
        is_all = self._count == 1 and part == self._sentence.text
        return min(self._bar_by_form(part), bar_when_only_told(bare(part), is_whole_prompt=is_all))

    def _bar_by_form(self, part: str) -> float:
        if self._marked or is_for_keeps(part):
            steers_nothing = self._count == 1 and part == self._sentence.text and "," not in part
            if self._marked or is_outright(part):
                return 0
            if says_remember(part) and not is_a_statement(bare(part)):
                return NEVER
            return 0 if steers_nothing and says_remember(part) else SURE_AFTER_A_REMINDER
        if self._count > LONGEST_MESSAGE or self._leans:
            return NEVER
        text = bare(part)
        if "usage" in cues(text) and _SUPERSEDES.search(f"{self._sentence.text} {self._following}"):
            return NEVER
        if judge(part).lasting >= SURE_OF_A_NAME and _sets_a_profile(text):
            is_a_name = "Name" in profile_values(text) | assistant_values(text)
            return SURE_OF_A_NAME if is_a_name else SURE_AFTER_A_REMINDER
        bar = bar_for(text, beside_a_request=self._beside_a_request)
        return min(bar, SURE_OF_AN_ASIDE) if is_an_aside(part) else bar


def _at_its_best(part: str) -> Judgement:
    """ "Ok" or "can you" mostly opens a chore, but a rule is no less a rule for it."""
    return max(judge(part), judge(bare(part)), key=lambda each: each.lasting)


def _sets_a_profile(text: str) -> bool:
    return speaks_of_themselves(text) or bool(assistant_values(text))


def _is_whole(text: str) -> bool:
    return stands_alone(text) or _sets_a_profile(text)


def _place(text: str, found: Judgement, precedents: Sequence[Precedent]) -> tuple[Scope, float]:
    """Its scope and its chance of lasting, as the person's earlier decisions sway them."""
    among = chances(text, "said")
    share = found.lasting / sum(among[scope] for scope in SCOPES)
    odds: dict[str, float] = {scope: among[scope] * share for scope in SCOPES}
    learned = swayed(odds | {"drop": 1 - found.lasting}, text, precedents)
    possible = [
        each for each in SCOPES if each != "user" or speaks_of_themselves(text) or not profile_values(text)
    ]
    scope: Scope = "principle" if assistant_values(text) else max(possible, key=learned.__getitem__)
    return scope, 1 - learned["drop"]
