"""What a person said in a prompt that will still matter in another conversation."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from core.text.prose import QUOTATION, as_sentence, clause_spans, is_asserted, is_supposed, sentences
from core.text.words import either, phrases, terms, tokens
from memory.judgement.cues import cues
from memory.judgement.facts import names_a_product
from memory.judgement.precedents import Precedent, swayed
from memory.judgement.profile import assistant_values, profile_values
from memory.judgement.scope import SCOPES, Scope, chances

FILE_ABOVE = 0.94
PROPOSE_ABOVE = 0.5
# Enough to propose, and too little to file.
UNSURE_ODDS = 3
# The odds from which a clause is checked against what is known.
CORRECTION_ABOVE = 0.05
# The first and last sentences of a long prompt, where people speak for themselves.
EDGE_SENTENCES = 20
# More lasting statements than this in one prompt is a pasted document or a specification.
MOST_FILED = 6

_FILLER = either("""
    oh, ok, okay, and, also, but, so, plus, well, hey, hi, hello, yeah, yes, no(?=[,.]), nope,
    actually, anyway, again, please, pls, thanks, great, cool, sorry, ugh, hmm+, wait, look,
    honestly, just, because, since, cause, cuz, given that, seeing as, as(?= I| we), one more thing,
    one thing(?! to), one(?= thing to), last thing, quick note, side note, p\\.?s\\.?, correction,
    update(?=:), important(?=:)
""")
_ASIDE = either("""
    btw, by the way, fyi, fwiw, heads.up, for context, context(?=:), background(?=:),
    (?:just )?so you know, you should know(?: that)?, in case it (?:matters|helps),
    note(?: that|(?=:)), (?:as )?a reminder, reminder(?=:), as you know, por cierto, au fait,
    übrigens, кстати
""")
_FOR_KEEPS = either(r"""
    remember(?! to\b| when| what| how| the \w+ (?:we|you|I))(?: this| that)?(?: for (?:later|next time))?,
    (?:keep|bear) in mind(?: that)?, don'?t forget that, for future (?:reference|sessions|chats),
    for the future, for the record, (?:make a )?note for (?:later|next time|the future),
    make a note(?: that)?, (?:thing|something) to (?:remember|keep in mind|know), from now on,
    from here on(?: out)?, (?:going|moving) forward, in (?:the )?future, as a (?:general )?rule,
    in general,
    (?:\w+ )?(?:rule|convention|policy|decision|preference)(?: of thumb| here| for (?:this|the) \w+)?(?=:),
    recuerda que, ten en cuenta que, a partir de ahora, retiens que, désormais, merk dir, ab jetzt,
    lembre que, запомни, 记住
""")
_CLOSING_KEEPS = either("""
    (?:so )?(?:please )?(?:remember (?:that|this|it)|keep (?:that|this) in mind), from now on,
    going forward, in (?:the )?future, for future reference
""")
_LEAD = re.compile(
    rf"(?:(?:(?P<keeps>{_FOR_KEEPS})|(?P<aside>{_ASIDE})|{_FILLER})(?![\w'-])[\s,:;!.，—–-]*)*", re.IGNORECASE
)
_TRAIL = re.compile(
    rf"(?:[\s,]+(?:(?P<keeps>{_CLOSING_KEEPS})|(?P<aside>btw|by the way|fyi|just so you know)"
    r"|please|pls|thanks|thx|ok|okay|though|lol))*[\s.,;:!?。！]*$",
    re.IGNORECASE,
)
_POLITE = re.compile(
    r"(?i)^(?:can|could|would|will) you (?:please )?(?=always|never|stop|not |be |call |keep your)"
)
_CONDITION = phrases("""
    when, whenever, if(?! this| that| it), unless, before, after, every time, each time, any ?time,
    next time, in, for, on, as an?
""")
_REASON = phrases("because, since, not, never, it's, it is, they, that's, which, no")
_POINTS_BACK = re.compile(
    r"(?i)^(?:it|it's|that|that's|they|they're|those|this is|he|she)\b(?! (?:really )?(?:helps|annoys|bugs))"
    r"|^(?:\S+ ){1,3}(?:do|use|touch|change|edit|like|run) (?:that|this|it|them|those)(?: again| way)?$"
)
_ACTS_ON_IT = re.compile(r"(?i)^\W*(?:\w+ ){1,4}(?:it|them|that|those|this)\b")
_STANDING = phrases("always, never, (?:all|every|any) new, ^(?:all|every|new)")
_THIS_PROJECT = phrases("(?:in|for|on) this (?:project|repo|repository|codebase|team)")
_PASSING = phrases("""
    for now, this time, this once, today, tonight, right now, at the moment, temporarily,
    for the moment, in this (?:file|function|method|class|script|snippet|component|query|loop),
    in (?:the|my) (?:test|example|fixture|screenshot|mockup),
    (?:for|in|on) this (?:one|task|pr|change|test|run|reply|answer|session|chat|example|demo|ticket)
""")
_FICTION = phrases("""
    pretend, role.?play, imagine, in character, act as,
    (?:write|draft) (?:an?|some|the) (?:\\w+ )?(?:story|poem|bio|persona|dialogue|scene|letter)
""")


@dataclass(frozen=True)
class Statement:
    # A clean sentence that stands alone.
    text: str
    # The person's own words.
    quote: str
    scope: Scope
    # False: propose it rather than file it.
    sure: bool


@dataclass(frozen=True)
class _Clause:
    start: int
    end: int
    scope: Scope
    chance: float


@dataclass(frozen=True)
class _Context:
    precedents: Sequence[Precedent]
    corrects: Callable[[str], bool]
    emphasis: float
    # The next sentence.
    after: str
    # The prompt has no other sentence.
    alone: bool


def lasting_statements(
    prompt: str,
    precedents: Sequence[Precedent] = (),
    corrects: Callable[[str], bool] = lambda _text: False,
    *,
    weight: float = 1,
) -> list[Statement]:
    """`corrects` says whether a sentence replaces a known fact, which makes it worth as much as that fact.

    `weight` multiplies the odds that it lasts, for what is known beyond the prompt, such as repeats.
    """
    said = sentences(prompt)
    if len(said) > 2 * EDGE_SENTENCES:
        said = said[:EDGE_SENTENCES] + said[-EDGE_SENTENCES:]
    found: dict[str, Statement] = {}
    for at, sentence in enumerate(said):
        before, after = " ".join(said[max(at - 1, 0) : at]), " ".join(said[at + 1 : at + 2])
        # "Remember this." may stand as a sentence of its own, on either side.
        emphasis = max(_emphasis(part) if not _bare(part) else 1 for part in (before, after))
        for statement in _statements(
            sentence, before, _Context(precedents, corrects, max(emphasis, weight), after, len(said) == 1)
        ):
            found.setdefault(statement.text, statement)
        if _FICTION.search(sentence):
            break
    if len(found) > MOST_FILED:
        return [replace(statement, sure=False) for statement in found.values()]
    return list(found.values())


def _statements(sentence: str, before: str, context: _Context) -> Iterator[Statement]:
    spans = list(_spans(sentence))
    judged = [_judge(sentence, start, end, context) for start, end in spans]
    if len(spans) > 1 and all(clause.chance < PROPOSE_ABOVE for clause in judged):
        whole = _judge(sentence, 0, len(sentence), context)
        judged = [replace(whole, chance=min(whole.chance - 0.2, FILE_ABOVE - 0.01))]
    for clause in _joined(sentence, judged):
        text, sure = _bare(sentence[clause.start : clause.end]), clause.chance >= FILE_ABOVE
        if _POINTS_BACK.search(text) and not profile_values(text):
            subject = _bare(sentence[: clause.start]) or _bare(before)
            if not subject or QUOTATION in subject:
                continue
            text, sure = f"{subject}: {text}", False
        yield Statement(as_sentence(text), sentence, clause.scope, sure)


def _spans(sentence: str) -> Iterator[tuple[int, int]]:
    """Clauses, with "from now on" or "when you commit" kept with what it leads into."""
    spans = clause_spans(sentence)
    opened = None
    for at, (start, end) in enumerate(spans):
        text = _bare(sentence[start:end])
        opened = start if opened is None else opened
        rest = sentence[end:]
        if not _bare(rest):
            yield opened, len(sentence)
            return
        labels_next = rest.startswith(":") and len(text.split()) <= 2
        if at + 1 == len(spans) or (text and not _CONDITION.match(text) and not labels_next):
            yield opened, end
            opened = None


def _judge(sentence: str, start: int, end: int, context: _Context) -> _Clause:
    written = sentence[start:end]
    text = _bare(written)
    emphasis = max(context.emphasis, _emphasis(written))
    asked = written.rstrip().endswith(("?", "？")) and not _POLITE.match(_LEAD.sub("", written, count=1))
    if (
        len(tokens(text)) < 2
        or (asked and emphasis < 10)
        or not is_asserted(text)
        or is_supposed(sentence[:end])
    ):
        return _Clause(start, end, "project", 0)
    found = chances(text, "said")
    learned = swayed(found, text, context.precedents)
    scope = max(SCOPES, key=learned.__getitem__)
    odds = _odds(found) * emphasis
    may_correct = odds > CORRECTION_ABOVE
    if odds > UNSURE_ODDS:
        # Filing needs the wording on its side: a familiar topic alone earns a proposal.
        odds = min(odds, max(_odds(chances(text, "said", by_meaning=False)) * emphasis, UNSURE_ODDS))
    if emphasis == 1 and scope in ("project", "general"):
        alone = context.alone and len(text) > 0.7 * len(sentence)
        odds = _beside_a_request(odds, text, scope, f"{sentence[end:]} {context.after}", alone)
    odds *= _odds(learned) / _odds(found)
    if _PASSING.search(text) or _PASSING.match(_bare(sentence)) or "confession" in cues(text):
        odds = min(odds / 20, UNSURE_ODDS)
    elif may_correct and odds < FILE_ABOVE / (1 - FILE_ABOVE) and context.corrects(text):
        odds = max(odds * 50, UNSURE_ODDS)
    if scope == "user" and not profile_values(text):
        odds = min(odds, UNSURE_ODDS)
    if assistant_values(text):
        scope, odds = "principle", odds * (1 if _PASSING.search(sentence) else 40)
    return _Clause(start, end, scope, odds / (1 + odds))


def _odds(found: dict[str, float]) -> float:
    return max(1 - found["drop"], 1e-6) / max(found["drop"], 1e-6)


def _beside_a_request(odds: float, text: str, scope: Scope, following: str, alone: bool) -> float:
    """A bare "the limit is 12" beside a request usually describes the task, and a bare order is the task."""
    hints = set(cues(text))
    if "request" in hints and "team" not in hints and not _STANDING.search(text):
        return min(odds / 2, UNSURE_ODDS)
    owned = {"usage", "team"} <= hints or (scope == "general" and {"machine", "self"} <= hints)
    if hints.isdisjoint({"failure", "passing"}) and (
        _THIS_PROJECT.search(text) or (owned and names_a_product(text))
    ):
        return odds * 4
    if hints & {"standing", "team", "everywhere"} or (scope == "general" and "self" in hints):
        return odds
    if "command" in hints:
        return min(odds / 20, UNSURE_ODDS)
    if _ACTS_ON_IT.search(following):
        return min(odds / 6, UNSURE_ODDS)
    # With no request at all, the person is telling the agent something.
    return odds * (6 if "setting" in hints else 2) if alone else odds / 4


def _joined(sentence: str, judged: list[_Clause]) -> list[_Clause]:
    """The lasting clauses, each with the reason or the detail that follows it."""
    kept: list[_Clause] = []
    for at, clause in enumerate(judged):
        last = kept[-1] if kept and kept[-1].end == judged[at - 1].end else None
        if last and _continues(sentence, last, clause):
            kept[-1] = replace(last, end=clause.end)
        elif clause.chance >= PROPOSE_ABOVE:
            kept.append(clause)
    return kept


def _continues(sentence: str, last: _Clause, clause: _Clause) -> bool:
    joint, text = sentence[last.end : clause.start], sentence[clause.start : clause.end]
    if not is_asserted(text):
        return False
    if (
        "(" in joint
        or (":" in joint and last.scope != "user")
        or (_REASON.match(text) and last.scope != "user")
    ):
        return True
    # Two facts stay two entries, so that one can be corrected without the other.
    leans = _POINTS_BACK.search(_bare(text)) or len(terms(text)) < 3 or last.scope in ("user", "principle")
    return clause.chance >= PROPOSE_ABOVE and clause.scope == last.scope and bool(leans)


def _emphasis(text: str) -> float:
    """How much "remember that" or "by the way" multiplies the odds that a clause is meant to last."""
    marks = [found for found in (_LEAD.match(text), _TRAIL.search(text)) if found]
    if any(found["keeps"] for found in marks):
        return 80
    return 3 if any(found["aside"] for found in marks) else 1


def _bare(text: str) -> str:
    text = _LEAD.sub("", text.lstrip(" ,;:)—–-"), count=1)
    return _POLITE.sub("", _TRAIL.sub("", text, count=1))


def worth_asking(prompt: str) -> bool:
    return any(not statement.sure for statement in lasting_statements(prompt[:600]))
