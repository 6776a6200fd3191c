"""Lessons from what the person said of a call: the reason for a denial, or an objection in the next prompt.

Whether words object, and whether they are meant to last, is the judge's to say. This ties them to a call.
"""

import posixpath
import re
from dataclasses import replace

from core.text.prose import sentences
from core.text.shell import Command
from core.text.words import terms
from lessons import signs
from lessons.attempts import Attempt, relative
from lessons.learning.findings import Certainty, Finding, code, gist, risky_gist
from lessons.learning.refusals import asking_first, culprit
from lessons.mentions import opens_with_a_negation
from lessons.patterns import any_matches, is_editor, is_file, is_shell
from lessons.programs import ALSO_ENGLISH, KNOWN, TEST_RUNNERS, are_rivals
from lessons.rules import rule_of
from memory.judgement.judge import judge

# A correction opens the prompt; what comes later is the next task.
SENTENCES_READ = 4
LONGEST = 320
LONGEST_LEAD_IN = 9
PROBABLY = 0.5
SURELY = 0.9

_OPENING = re.compile(
    r"^(?:(?:no+|nope|nah|stop|wait|hold on|ugh|hey|oh|ok|okay|sorry|actually|again|whoa|argh|non|nein"
    r"|wrong)\s*(?:[,.!:;—–-]+\s*|$)|(?:no+|nope) (?=use|don|do not|never|we|run|please)"
    r"|(?:please|pls|just|and|but),? |(?:i (?:already )?(?:told you|said)|remember|from now on"
    r"|in (?:the )?future)(?: before| that| to)?[,:]? )+",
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
# Words that mind a file's being edited, where others mind what was written in it.
_OF_THE_FILE = re.compile(r"\b(?:(?:that|this|those|these) files?|it'?s|generated|edit\w*|touch\w*|alone)\b")
_TESTING = frozenset(terms(" ".join(["test", *TEST_RUNNERS])))
_RUNNING = frozenset(terms("run exec"))
# "The build is wrong" minds the result, not that the agent built.
_SAID_OF_ANY_WORK = _RUNNING | frozenset(terms("test build lint check fix add make go view list api dev pr"))
_EVERYWHERE = re.compile(
    r"\b(?:(?:any|all|every)(?: of)?(?: my)? (?:projects?|repos?)|everywhere"
    r"|(?:this|my) (?:machine|mac|laptop|computer))\b",
    re.IGNORECASE,
)


def from_feedback(denied: Attempt, cwd: str) -> Finding | None:
    return _finding(denied.call.feedback, denied, cwd, is_reply=True) or _objection(
        denied.call.feedback, [denied], cwd
    )


def from_next_prompt(prompt: str, attempts: list[Attempt], cwd: str) -> Finding | None:
    """`attempts` are those of the turn before the prompt."""
    if denied := next((each for each in attempts[-3:][::-1] if each.outcome == "denied"), None):
        if denied.call.feedback:
            return None
        found = _finding(prompt, denied, cwd, is_reply=False)
        return found or (_objection(prompt, [denied], cwd) if _spoken_of(prompt[:LONGEST], denied) else None)
    # With no denial, only words that name what the agent has just done are about a mistake.
    for sentence in sentences(prompt)[:SENTENCES_READ]:
        for attempt in attempts[::-1]:
            if _forbids(sentence, attempt) and lays_down_a_rule(sentence):
                return _finding(prompt, attempt, cwd, is_reply=False)
    return _objection(prompt, attempts, cwd) or _faint_ban(prompt, attempts, cwd)


def _faint_ban(prompt: str, attempts: list[Attempt], cwd: str) -> Finding | None:
    """Words against a call's flag that may be meant for this task alone. They count when they come again."""
    for attempt in attempts[::-1]:
        bans = (each for s in sentences(prompt)[:2] if not _asks(s) for each in rule_of(s).avoid)
        if any(each.words[-1][0] == "-" and any(map(each.matches, attempt.acting)) for each in bans):
            found = _finding(prompt, attempt, cwd, is_reply=False)
            return found and replace(found, certainty="faint")
    return None


def was_only_for_now(prompt: str) -> bool:
    """After a denial: "not yet", or "that was a slip"."""
    return any(judge(sentence).once for sentence in sentences(prompt)[:2])


def lays_down_a_rule(sentence: str) -> bool:
    """As "use pnpm, not npm" does, and "now run pnpm" does not."""
    verdict, rule = judge(sentence), rule_of(sentence)
    # Both what to run and what not to are named.
    contrasts = (
        rule.prefer
        and not rule.adds_something
        and any(signs.names(sentence, each.program) for each in rule.avoid)
    )
    lasts = verdict.lasting >= (SURELY if rule.adds_something else PROBABLY)
    return not (_asks(sentence) or verdict.once) and bool(verdict.objects or contrasts or lasts)


def _asks(sentence: str) -> bool:
    return sentence.endswith(("?", "？", "؟"))


def _forbids(text: str, attempt: Attempt) -> bool:
    rule = rule_of(text)
    edits = any(is_file(kept, path) for kept in rule.keep for path in attempt.call.edited)
    return edits or any(map(rule.forbids, attempt.commands))


def _objection(words: str, attempts: list[Attempt], cwd: str) -> Finding | None:
    """Words that mind a call without making a rule. They count only when they come again."""
    said = sentences(words)[:2]
    text = " ".join(said)
    bare = [_OPENING.sub("", sentence.replace("’", "'")) for sentence in said]
    order = next((each for each in bare if opens_with_a_negation(each) and not _asks(each)), "")
    for attempt in attempts[::-1]:
        wrong, is_denied = _spoken_of(text, attempt), attempt.outcome == "denied"
        is_the_file = any(posixpath.basename(each) in text for each in attempt.call.edited)
        if not (wrong or (is_the_file and _OF_THE_FILE.search(text)) or (is_denied and attempt.commands)):
            continue
        minds = order or (wrong and is_denied) or any(judge(sentence).objects for sentence in said)
        if not minds or was_only_for_now(words):
            return None
        wrong = wrong or culprit(attempt)
        found = asking_first(attempt, wrong, cwd, text)
        # Words that say what not to do tell the agent more than "ask first" does.
        if found and len(order.split()) > 2 and len(order) < LONGEST:
            return replace(
                found, text=_standing_alone(_as_sentence(order), attempt, wrong, cwd), origin="words"
            )
        return found
    return None


def _spoken_of(text: str, attempt: Attempt) -> Command | None:
    """The command that the words name, as "why did you push?" names `git push`."""
    said = set(terms(text))
    said -= _RUNNING if said & _RUNNING else _SAID_OF_ANY_WORK
    # "Git" alone does not say which of its commands.
    names = {each: gist(each.forms[-1]).removeprefix("git ").removeprefix("gh ") for each in attempt.acting}
    named = {each: len(said & _terms_of(name.rpartition("/")[2])) for each, name in names.items()}
    return max((each for each in named if named[each]), key=named.__getitem__, default=None)


def _terms_of(text: str) -> set[str]:
    found = set(terms(re.sub(r"[/.:_-]", " ", text)))
    return found | set(terms("test suite")) if found & _TESTING else found


def _finding(words: str, attempt: Attempt, cwd: str, is_reply: bool) -> Finding | None:
    """`is_reply`: the words were typed into the denial, so they are surely about it."""
    said = [(s, _OPENING.sub("", s.replace("’", "'"))) for s in sentences(words)[:SENTENCES_READ]]
    said = [(whole, bare) for whole, bare in said if bare]
    judged = [_certainty(whole, bare, attempt, is_reply) for whole, bare in said]
    if not any(judged):
        return None
    first = judged.index("sure") if "sure" in judged else next(at for at, each in enumerate(judged) if each)
    # A stand-in is named for good, whatever is said next; a bare "don't" may be taken back by it.
    around = said[: first + 1] if _alternative(said[first][1], attempt) else said[: first + 2]
    if judge(said[first][0]).lasting < SURELY and any(judge(whole).once for whole, _ in around):
        return None
    kept = said[first : first + 1]
    for whole, bare in said[first + 1 : first + 3]:
        is_about_it = _meets(bare, attempt) or _alternative(bare, attempt) or _REASON.match(bare)
        goes_on = is_about_it and not judge(whole).once
        if not goes_on or _asks(whole) or sum(len(each) for each, _ in kept) + len(whole) > LONGEST:
            break
        kept.append((whole, bare))
    text = " ".join(_as_sentence(_NEXT_TASK.sub("", bare)) for _, bare in kept)
    wrong = _meant(text, attempt)
    certainty = judged[first] or "faint"
    if wrong and (restated := _restated(text, wrong)) != text:
        text, certainty = restated, "unsure"
    if not text:
        return None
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
        objects_to=risky_gist(wrong) if wrong else "",
    )


def _restated(text: str, wrong: Command) -> str:
    """Words that come to the command only after a story cannot be kept as they read. Their rule can."""
    rule = rule_of(text)
    story, named, _ = text.partition(wrong.program or wrong.words[0])
    if not (named and rule.forbids(wrong)) or (len(story.split()) <= LONGEST_LEAD_IN and ".." not in text):
        return text
    banned = next(each for each in rule.avoid if each.matches(wrong))
    return f"Use {code(rule.prefer[0].line)} instead of {code(banned.line)}." if rule.prefer else ""


def _meant(text: str, attempt: Attempt) -> Command | None:
    """Of a compound line, the command that the words are about."""
    rule = rule_of(text)
    offered = {word for each in rule.prefer for word in each.words[1:]}
    # "Use make test" is about the command that tests.
    alike = (each for each in attempt.acting if any(word in gist(each.forms[-1]) for word in offered))
    forbidden = filter(rule.forbids, attempt.commands)
    return next(forbidden, None) or next(alike, None) or _spoken_of(text, attempt) or culprit(attempt)


def _certainty(sentence: str, bare: str, attempt: Attempt, is_reply: bool) -> Certainty | None:
    if _asks(sentence) or not terms(bare) or len(bare) > LONGEST:
        return None
    verdict = judge(sentence)
    lasts = verdict.lasting >= PROBABLY
    if _forbids(bare, attempt) or _alternative(bare, attempt):
        # "Don't run the tests, just commit" may steer this task alone.
        return "sure" if lasts or rule_of(bare).prefer or _alternative(bare, attempt) else "faint"
    named = _terms_of(
        " ".join([*(" ".join(each.words[:4]) for each in attempt.acting), *attempt.call.edited])
    )
    # A reproach, such as "I did not ask for a commit", could not be kept as it reads.
    is_an_order = opens_with_a_negation(bare)
    lasts &= is_an_order or not verdict.objects
    if named & set(terms(bare)) - _RUNNING or _POINTING.search(bare) or _meets(bare, attempt):
        # "Don't edit that file, it's generated" gives a reason that will be as true next time.
        lasts |= is_an_order and bool(_POINTING.search(bare) and _REASON.match(bare.partition(", ")[2]))
        return "sure" if lasts else None
    # In the next prompt, a rule that names nothing of the call is the filer's.
    return "sure" if is_reply and lasts and len(bare) < LONGEST / 2 else None


def _meets(text: str, attempt: Attempt) -> bool:
    rule = rule_of(text)
    edits = any(is_file(named, path) for named in rule.watch_files for path in attempt.call.edited)
    return edits or _forbids(text, attempt) or any(any_matches(rule.watch, c) for c in attempt.acting)


def _alternative(text: str, attempt: Attempt) -> str:
    """What the words offer something in place of, named as broadly as they mean it."""
    rule = rule_of(text)
    named = {*re.findall(r"[a-z][a-z0-9-]*", text.lower())} - (ALSO_ENGLISH - {"poetry"})
    named = (named | {each.program for each in rule.prefer}) - {each.program for each in rule.avoid}
    if forbidden := next((each for each in attempt.commands if rule.prefer and rule.forbids(each)), None):
        return forbidden.program
    for command in attempt.acting:
        # The innermost first: `python -m pip` is refused for its pip.
        for program in (Command(form).program for form in reversed(command.forms)):
            if program not in named and any(are_rivals(each, program) for each in named):
                return program
    wrong = _meant(text, attempt)
    if wrong and rule.prefer and not any_matches(rule.prefer, wrong) and _OFFERS.search(text):
        return risky_gist(wrong)
    return ""


def _standing_alone(text: str, attempt: Attempt, wrong: Command | None, cwd: str) -> str:
    """Adds what "that" and "instead" referred to, so that the lesson makes sense in another conversation."""
    if replaced := _alternative(text, attempt):
        if _forbids(text, attempt) and signs.names(text.lower(), replaced.split()[0]):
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
    if verb == "edit" and not _OF_THE_FILE.search(text):
        return text
    return f"Before {'running' if verb == 'run' else 'editing'} {name}: {_lower_first(text)}"


def _as_sentence(text: str) -> str:
    text = text.strip().rstrip(".!,;: ") if text.endswith("..") else text.strip().rstrip("!,;: ")
    first = re.match(r"[a-z']+(?=\s|,|$)", text)
    # A program's name keeps its case.
    if first and first[0] not in KNOWN - ALSO_ENGLISH:
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "。")) else f"{text}."


def _lower_first(text: str) -> str:
    return (
        text[0].lower() + text[1:] if re.match(r"[A-Z][a-z']", text) and not text.startswith("I'") else text
    )
