"""Lessons in the person's own words: the reason for a denial, or a correction in the next prompt."""

import re

from core.text.prose import sentences
from core.text.shell import Command
from core.text.words import terms
from lessons.attempts import Attempt, relative
from lessons.findings import Certainty, Finding, code, risky_gist
from lessons.patterns import any_matches, is_editor, is_file, is_shell
from lessons.programs import ALSO_ENGLISH, KNOWN, are_rivals
from lessons.rules import rule_of
from lessons.workarounds import culprit
from memory.judgement.cues import cues

# A correction opens the prompt; what comes later is the next task.
SENTENCES_READ = 4
LONGEST = 320

_OPENING = re.compile(
    r"^(?:(?:no+|nope|nah|stop|wait|hold on|ugh|hey|oh|ok|okay|sorry|actually|again|whoa|argh|non|nein"
    r"|wrong)\s*(?:[,.!:;—–-]+\s*|$)|(?:no+|nope) (?=use|don|do not|never|we|run|please)"
    r"|(?:please|pls|just|and|but),? |(?:i (?:already )?(?:told you|said)|remember|from now on"
    r"|in (?:the )?future)(?: before| that| to)?[,:]? )+",
    re.IGNORECASE,
)
_THIS_ONCE = re.compile(
    r"\b(?:not (?:now|yet|today)|for now|right now|yet|today|tonight|this (?:time|once|one)|at the moment"
    r"|later|in a (?:sec|second|minute|bit|moment)|one (?:sec|moment)|hang on|let me|never ?mind"
    r"|changed my mind|i(?:'ll| will) |i meant|my (?:bad|mistake)|oops|by (?:mistake|accident)|mis-?click"
    r"|go ahead|carry on|already (?:did|ran|done|running|installed)|i(?:'m| am) still|try again"
    r"|wrong (?:file|one|branch)|no need|not (?:necessary|needed)|wrong \w+,"
    r"|don'?t (?:worry|bother|know|think|need|care)|skip (?:it|that|this))",
    re.IGNORECASE,
)
_RULE = re.compile(
    r"\b(?:don'?t|do not|avoid|stop \w+ing|must|mustn'?t|shouldn'?t|ha(?:ve|s) to|not allowed|forbidden"
    r"|off.limits|we (?:only )?(?:use|run|keep|deploy|do)|(?:repo|project|codebase|team) (?:uses|is|needs)"
    r"|ask (?:me )?(?:first|before)|(?:is|are|'s) (?:auto-?)?(?:generated|vendored|read.only|managed)"
    r"|go(?:es)? through|only (?:use|run|ever))\b",
    re.IGNORECASE,
)
_CONTRAST = re.compile(r"\b(?:not|instead|rather than)\b", re.IGNORECASE)
_EXPLAINS = re.compile(
    r"^(?:I|we|our|that|this|it|all)\b(?!'(?:d|ll|m)| want| need| think)|\b(?:because|takes|too slow)\b",
    re.IGNORECASE,
)
_OFFERS = re.compile(r"^(?:always )?use\b|^run \w+ with\b|\binstead\b", re.IGNORECASE)
_REASON = re.compile(
    r"(?:it|it's|that|that's|they|those|these|this|because|otherwise|use|run|edit)\b", re.IGNORECASE
)
_NEXT_TASK = re.compile(
    r"[,;]?\s+(?:and )?(?:then|now) (?:carry on|continue|try|go|fix|add|finish|re-?run|do)\b.*|,? please\W*$",
    re.IGNORECASE,
)
_POINTING = re.compile(
    r"\b(?:do|run|use|touch|edit|change|modify) (?:that|this|it)(?: (?:command|file|one))?(?=\W*$|[,;:.!]"
    r"| (?:again|here|by|directly|without|on|in)\b)",
    re.IGNORECASE,
)
_EVERYWHERE = re.compile(
    r"\b(?:(?:any|all|every)(?: of)?(?: my)? (?:projects?|repos?)|everywhere"
    r"|(?:this|my) (?:machine|mac|laptop|computer))\b",
    re.IGNORECASE,
)


def from_feedback(denied: Attempt, cwd: str) -> Finding | None:
    return _finding(denied.call.feedback, denied, cwd, is_reply=True)


def from_next_prompt(prompt: str, attempts: list[Attempt], cwd: str) -> Finding | None:
    """`attempts` are those of the turn before the prompt."""
    if denied := next((each for each in attempts[-3:][::-1] if each.outcome == "denied"), None):
        return None if denied.call.feedback else _finding(prompt, denied, cwd, is_reply=False)
    # With no denial, only words that name what the agent has just done are about a mistake.
    for sentence in sentences(prompt)[:SENTENCES_READ]:
        for attempt in attempts[::-1]:
            if _forbids(sentence, attempt) and lays_down_a_rule(sentence):
                return _finding(prompt, attempt, cwd, is_reply=False)
    return None


def was_only_for_now(prompt: str) -> bool:
    """After a denial: "not yet", or "that was a slip"."""
    return bool(_THIS_ONCE.search(" ".join(sentences(prompt)[:2]).replace("’", "'")))


def _forbids(text: str, attempt: Attempt) -> bool:
    rule = rule_of(text)
    edits = any(is_file(kept, path) for kept in rule.keep for path in attempt.call.edited)
    return edits or any(map(rule.forbids, attempt.commands))


def _finding(words: str, attempt: Attempt, cwd: str, is_reply: bool) -> Finding | None:
    """`is_reply`: the words were typed into the denial, so they are surely about it."""
    said = [(s, _OPENING.sub("", s.replace("’", "'"))) for s in sentences(words)[:SENTENCES_READ]]
    said = [(whole, bare) for whole, bare in said if bare]
    judged = [_certainty(whole, attempt, is_reply, _OPENING.match(words) is not None) for whole, _ in said]
    if not any(judged):
        return None
    first = judged.index("sure") if "sure" in judged else next(at for at, each in enumerate(judged) if each)
    certainty = judged[first] or "faint"
    # A stand-in is named for good, whatever is said next; a bare "don't" may be taken back by it.
    around = said[: first + 1] if _alternative(said[first][1], attempt) else said
    if "standing" not in cues(said[first][0]) and any(_THIS_ONCE.search(whole) for whole, _ in around):
        return None
    kept = said[first : first + 1]
    for whole, bare in said[first + 1 : first + 3]:
        is_about_it = _meets(bare, attempt) or _alternative(bare, attempt) or _REASON.match(bare)
        goes_on = is_about_it and not _THIS_ONCE.search(whole)
        if not goes_on or whole.endswith("?") or sum(len(each) for each, _ in kept) + len(whole) > LONGEST:
            break
        kept.append((whole, bare))
    text = " ".join(_as_sentence(_NEXT_TASK.sub("", bare)) for _, bare in kept)
    wrong = next(filter(rule_of(text).forbids, attempt.commands), None) or culprit(attempt)
    name = attempt.call.name
    tool = "" if attempt.commands or is_editor(name) or is_shell(name) else name
    return Finding(
        _standing_alone(text, attempt, wrong, cwd),
        "words",
        certainty,
        " ".join(whole for whole, _ in kept),
        tool=tool if tool.startswith(("mcp__", "Web")) else "",
        everywhere=bool(_EVERYWHERE.search(text)),
        wrong=wrong,
    )


def _certainty(sentence: str, attempt: Attempt, is_reply: bool, objects: bool) -> Certainty | None:
    bare = _OPENING.sub("", sentence.replace("’", "'"))
    if sentence.endswith(("?", "？", "؟")) or not terms(bare):
        return None
    is_rule = _is_rule(sentence)
    if _forbids(bare, attempt) or _alternative(bare, attempt):
        # "Don't run the tests, just commit" steers this task.
        steers = attempt.outcome != "denied" or re.search(r"\bjust\b", bare)
        return "unsure" if steers and not (rule_of(bare).prefer or "standing" in cues(sentence)) else "sure"
    says_something = bool(attempt.commands) and len(bare.split()) > 3
    explains = says_something and bool(_EXPLAINS.search(bare))
    if is_reply:
        return "sure" if is_rule or explains else "faint" if says_something else None
    named = set(terms(re.sub(r"[/.]", " ", " ".join([attempt.call.command[:200], *attempt.call.edited]))))
    related = bool(named & set(terms(bare))) or _POINTING.search(bare) or _meets(bare, attempt)
    refuses = re.match(r"(?:we |you )?(?:never|don'?t|do not|always ask|ask)\b", bare, re.IGNORECASE)
    if is_rule and (related or objects or refuses):
        return "sure"
    return "unsure" if explains and (related or objects or re.match(r"(?i)that\b", bare)) else None


def lays_down_a_rule(sentence: str) -> bool:
    """As "use pnpm, not npm" does, and "now run pnpm" does not."""
    return not sentence.endswith("?") and (_is_rule(sentence) or bool(_CONTRAST.search(sentence)))


def _is_rule(sentence: str) -> bool:
    return "standing" in cues(sentence) or bool(_RULE.search(sentence.replace("’", "'")))


def _meets(text: str, attempt: Attempt) -> bool:
    rule = rule_of(text)
    edits = any(is_file(named, path) for named in rule.watch_files for path in attempt.call.edited)
    return edits or _forbids(text, attempt) or any(any_matches(rule.watch, c) for c in attempt.acting)


def _alternative(text: str, attempt: Attempt) -> str:
    """What the words offer something in place of, named as broadly as they mean it."""
    rule = rule_of(text)
    named = {*re.findall(r"[a-z][a-z0-9-]*", text.lower())} - (ALSO_ENGLISH - {"poetry"})
    named = (named | {each.program for each in rule.prefer}) - {each.program for each in rule.avoid}
    for command in attempt.commands:
        if command.program not in named and any(are_rivals(each, command.program) for each in named):
            return command.program
    wrong = culprit(attempt)
    if wrong and rule.prefer and not any_matches(rule.prefer, wrong) and _OFFERS.search(text):
        return risky_gist(wrong)
    return ""


def _standing_alone(text: str, attempt: Attempt, wrong: Command | None, cwd: str) -> str:
    """Adds what "that" and "instead" referred to, so that the lesson makes sense in another conversation."""
    if replaced := _alternative(text, attempt):
        if re.search(rf"(?<![\w-]){re.escape(replaced.split()[0])}(?![\w-])", text) and _forbids(
            text, attempt
        ):
            return text
        if len(text.split()) == 1:
            return f"Use {text.rstrip('.')}, not {code(replaced)}."
        if re.match(r"(?:Use|Run) ", text):
            rest = re.sub(
                r" instead\b(?! of)| instead of (?:that|this|it)\b", "", _lower_first(text), count=1
            )
            return f"Instead of {code(replaced)}, {rest}"
        return f"Do not use {code(replaced)}: {_lower_first(text)}"
    if _meets(text, attempt):
        return text
    if wrong:
        verb, name = "run", code(risky_gist(wrong))
    elif attempt.call.edited:
        verb, name = "edit", code(relative(attempt.call.edited[0], cwd))
    else:
        return text
    if _POINTING.search(text):
        return _POINTING.sub(lambda _: f"{verb} {name}", text, count=1)
    if verb == "edit" and not re.search(r"\b(?:(?:that|this|those|these) files?|it'?s|generated)\b", text):
        return text
    return f"Before {'running' if verb == 'run' else 'editing'} {name}: {_lower_first(text)}"


def _as_sentence(text: str) -> str:
    text = text.strip().rstrip("!,;: ")
    first = re.match(r"[a-z']+(?=\s|,|$)", text)
    # A program's name keeps its case.
    if first and first[0] not in KNOWN - ALSO_ENGLISH:
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "。")) else f"{text}."


def _lower_first(text: str) -> str:
    return (
        text[0].lower() + text[1:] if re.match(r"[A-Z][a-z']", text) and not text.startswith("I'") else text
    )
