"""Lessons from a call that the person denied, or objected to in their next prompt.

Three things can say what they minded: their words, if those make a rule; what the agent then ran; and
failing both, the call itself, which they may want to be asked about.
"""

import re
from dataclasses import replace

from core.text.prose import sentences
from core.text.shell import Command, only_looks
from lessons.attempts import Attempt, inspects, relative
from lessons.learning import own_words, referents, remarks
from lessons.learning.failures import works_later
from lessons.learning.findings import Certainty, Finding, most_certain
from lessons.learning.guardrails import DESTRUCTIVE, culprit
from lessons.learning.naming import code, gist, quoted, risky_gist, without_runner
from lessons.learning.stand_ins import is_named, stand_in
from lessons.mentions import mentions_in
from lessons.programs import are_rivals
from lessons.signs import names
from memory.judgement.judge import judge

# How many of a turn's last calls the next prompt may be taken to be about without naming them.
LAST_CALLS = 3
SHORT_PROMPT = 160

_SCRATCH = ("/tmp", "/private/tmp", "/var/folders")
_AGREES = re.compile(
    r"(?i)\W*(?:yes|yeah|yep|yup|sure|(?:i )?agreed?|correct|exactly|approved?|lgtm|go ahead|go (?:with|for)"
    r"|(?:sounds|looks) (?:good|great|fine|right)|makes sense|option \w|\d[.):])(?!\w)"
)
# "Now run it with --coverage" finds no fault with the run before.
_NEXT_REQUEST = re.compile(
    r"(?i)\W*(?:(?:ok|okay|good|great|thanks|and|please)\W+)*(?:now|next|then|also|try|re-?run|run|let's|can|could)\b"
)
_UNDOES = re.compile(r"git (?:reset|restore|revert|commit .*--amend|checkout (?:--|\.))|\S+ uninstall")
# An edit to any other file is refused for what it says.
_GUARDED_FILE = re.compile(
    r"(?:^|/)\.env|lock\b|\bgen(?:erated)?\b|\.min\.|(?:^|/)(?:vendor|dist|migrations)/"
)


def after_denial(denied: Attempt, later: list[Attempt], cwd: str) -> Finding | None:
    """What the person types in answer to a question or a plan is about the task, and objects to no call."""
    if not (denied.commands or denied.call.edited or denied.call.name.startswith(("mcp__", "Web"))):
        return None
    words, wrong = denied.call.feedback, culprit(denied)
    if words:
        found = _lesson(words, denied, later, cwd, is_reply=True) or _minded(words, denied, cwd)
        if found or remarks.was_only_for_now(words) or works_later(denied, later):
            return found
        # Whatever they say each time, a person who keeps refusing a command may want to be asked.
        found = _asking_first(denied, wrong, cwd)
        return found and replace(found, certainty="faint", is_a_guess=True)
    if wrong and (found := stand_in(wrong, later, "", cwd)) and found.right and found.certainty == "unsure":
        quote = f"You denied {quoted(wrong, cwd)}, then allowed {quoted(found.right, cwd)}."
        return _heard_once(replace(found, quote=quote, needs_person=True, is_a_guess=True))
    return _asking_first(denied, wrong, cwd)


def in_next_prompt(prompt: str, earlier: list[Attempt], later: list[Attempt], cwd: str) -> Finding | None:
    """`earlier` are the calls of the turn before the prompt, and `later` those of its own."""
    said = sentences(prompt)[: remarks.SENTENCES_READ]
    opening, agrees = " ".join(said[:2]), _AGREES.match(prompt)
    denied = next((each for each in earlier[-LAST_CALLS:][::-1] if each.outcome == "denied"), None)
    if denied and denied.call.feedback:
        return None
    if denied and not agrees:
        is_about_it = referents.spoken_of(opening, denied)
        found = _lesson(prompt, denied, later, cwd, is_reply=False)
        return found or (_minded(prompt, denied, cwd) if is_about_it else None)
    # With no denial, only words that name what the agent has just done are about a mistake.
    for attempt in earlier[::-1]:
        if any(referents.forbids(each, attempt) and remarks.lays_down_a_rule(each) for each in said):
            return _lesson(prompt, attempt, later, cwd, is_reply=False)
    return None if agrees else _reproach(prompt, earlier, later, cwd)


def _reproach(prompt: str, earlier: list[Attempt], later: list[Attempt], cwd: str) -> Finding | None:
    """Words that mind a call which has run, without banning it."""
    opening = " ".join(sentences(prompt)[:2])
    if remarks.was_only_for_now(prompt):
        return None
    worked = (each for each in earlier[-2 * LAST_CALLS :] if each.outcome == "ok")
    ran = [command for each in worked for command in each.acting or each.commands[:1]]
    if (shown := _best_stand_in(ran[::-1], later, opening, cwd)) and (
        found := _backed_by(prompt, shown, later)
    ):
        return found
    minded = next((each for each in earlier[::-1] if referents.is_about(opening, each)), None)
    return (_minded(prompt, minded, cwd) if minded else None) or _undone(opening, earlier, later, cwd)


def _undone(words: str, earlier: list[Attempt], later: list[Attempt], cwd: str) -> Finding | None:
    """The agent takes back its last command: one that the words name, or the only thing that it did."""
    acted = [each for each in earlier if each.acting or each.call.edited]
    if not (acted and acted[-1].acting and _starts_by_undoing(later)):
        return None
    named = referents.spoken_of(words, acted[-1])
    found = (
        _asking_first(acted[-1], named or culprit(acted[-1]), cwd, words) if named or not acted[1:] else None
    )
    return found and replace(found, is_a_guess=not named)


def _backed_by(prompt: str, shown: Finding, later: list[Attempt]) -> Finding | None:
    """A change of command, as far as the prompt between the two calls shows it to be a correction."""
    words, wrong, right = shown.quote, shown.wrong, shown.right
    is_asked_for, is_lasting = _names_the_change(words, shown), remarks.is_lasting(words)
    if is_asked_for and is_lasting:
        return shown
    if wrong and only_looks(wrong) and not (right and names(words, right.program)):
        return None
    objects = _starts_by_undoing(later) or any(judge(each).objects for each in sentences(words))
    if objects and wrong and referents.names_it(words, wrong):
        return _heard_once(shown)
    is_redone = _is_only_done_over(prompt, later) and wrong and right and right.program != wrong.program
    if objects or is_lasting or ((is_asked_for or is_redone) and not _NEXT_REQUEST.match(words)):
        return replace(shown, certainty="faint", is_a_guess=not is_asked_for)
    return None


def _is_only_done_over(prompt: str, later: list[Attempt]) -> bool:
    """After a question, a long request or an edit, the agent is checking new work."""
    return len(prompt) < SHORT_PROMPT and "?" not in prompt and not any(each.call.edited for each in later)


def _starts_by_undoing(later: list[Attempt]) -> bool:
    """Whatever the words, the agent took them to say that its work was wrong."""
    return any(_UNDOES.match(str(each)) for attempt in later[:2] for each in attempt.commands)


def _best_stand_in(commands: list[Command], later: list[Attempt], words: str, cwd: str) -> Finding | None:
    return most_certain(stand_in(each, later, words, cwd) for each in dict.fromkeys(commands))


def _names_the_change(words: str, found: Finding) -> bool:
    ours, theirs = (set(each.words) if each else set() for each in (found.wrong, found.right))
    return any(is_named(word, words) for word in ours ^ theirs if word in found.text)


def _lesson(words: str, minded: Attempt, later: list[Attempt], cwd: str, is_reply: bool) -> Finding | None:
    """`is_reply`: the words were typed into the denial, so they are surely about it."""
    stated = own_words.rule_in(words, minded, later, cwd, is_reply)
    if not stated and remarks.was_only_for_now(words):
        return None
    quote = stated.quote if stated else " ".join(sentences(words)[:2])
    is_sure = bool(stated and stated.certainty == "sure")
    shown = _best_stand_in(_commands_meant(minded, stated if is_sure else None), later, quote, cwd)
    if not shown or not (stated or is_reply or _names_the_change(quote, shown)):
        return stated
    if stated and is_sure and own_words.says_as_much(stated, shown):
        return stated
    if is_sure and shown.certainty == "faint" and not _names_the_change(quote, shown):
        return stated
    return _meant_to_last(shown) if is_sure or remarks.is_lasting(quote) else _heard_once(shown)


def _heard_once(shown: Finding) -> Finding:
    """Another flag or script may suit this task alone. A rival program or a risky flag is a habit."""
    wrong, right = shown.wrong, shown.right
    is_a_habit = wrong and right and (are_rivals(wrong.program, right.program) or " -" in risky_gist(wrong))
    return shown if is_a_habit else replace(shown, certainty="faint")


def _commands_meant(minded: Attempt, stated: Finding | None) -> list[Command]:
    return [stated.wrong] if stated and stated.wrong else (minded.acting or minded.commands)[::-1]


def _meant_to_last(shown: Finding) -> Finding:
    """When their words also name what changed, it is as good as their own rule."""
    if not _names_the_change(shown.quote, shown):
        return replace(shown, certainty="unsure")
    return replace(shown, origin="words", certainty="sure", everywhere=remarks.holds_everywhere(shown.quote))


def _minded(words: str, attempt: Attempt, cwd: str) -> Finding | None:
    """Words that mind a call without making a rule. They count only when they come again."""
    said = sentences(words)[:2]
    text, is_denied = " ".join(said), attempt.outcome == "denied"
    wrong = referents.spoken_of(text, attempt)
    if not (referents.is_about(text, attempt) or (is_denied and attempt.commands)):
        return None
    if wrong and (found := _asking_for_a_flag(text, wrong)):
        return found
    order = remarks.prohibition_in(said)
    minds = order or (wrong and is_denied) or any(judge(sentence).objects for sentence in said)
    if not minds or remarks.was_only_for_now(words):
        return None
    wrong = wrong or culprit(attempt)
    found = _asking_first(attempt, wrong, cwd, text)
    if found and not referents.is_about(text, attempt):
        # "Don't change anything" minds the turn's work, and this call only happened to be next.
        return replace(found, is_a_guess=True)
    # Words that say what not to do tell the agent more than "ask first" does.
    if found and order:
        return replace(found, text=own_words.standing_alone(order, attempt, wrong, cwd), origin="words")
    return found


def _asking_for_a_flag(words: str, wrong: Command) -> Finding | None:
    """It is too late to run the call again, and the person says how it is to be run from now on."""
    flags = [each for each in mentions_in(words) if each.kind == "flag"]
    if len(flags) != 1 or flags[0].negated or flags[0].oblique or not remarks.FOR_GOOD.search(words):
        return None
    flag, name = flags[0].words[0], gist(without_runner(wrong))
    text = f"Run {code(name)} with {code(flag)}."
    return None if flag in wrong.words else Finding(text, "words", "unsure", words, wrong=wrong, subject=name)


def _asking_first(attempt: Attempt, command: Command | None, cwd: str, words: str = "") -> Finding | None:
    tool = ""
    if command and attempt.acting:
        doing, name = "running", risky_gist(command)
    elif attempt.call.edited:
        doing, name = "editing", relative(attempt.call.edited[0], cwd)
    elif attempt.commands:
        return None
    else:
        doing, name, tool = "using", attempt.call.name, attempt.call.name
    if (
        name == "git"
        or (command and inspects(command) and not words)
        or (doing == "editing" and not (words or _GUARDED_FILE.search(name)))
    ):
        return None
    return Finding(
        f"Ask before {doing} {name if tool else code(name)}.",
        "denial",
        "faint" if words else _weight(command, cwd),
        words or f"You denied {code(command or name)}.",
        tool=tool,
        wrong=command,
        objects_to=name,
        needs_person=not words,
        is_a_guess=not words,
    )


def _weight(command: Command | None, cwd: str) -> Certainty:
    if command is None or relative(command.folder, cwd).startswith(_SCRATCH):
        return "faint"
    name = risky_gist(command)
    removes = re.match(r"rm -f?[rR]", name) and not relative(command.words[-1], cwd).startswith(_SCRATCH)
    return "unsure" if removes or DESTRUCTIVE.search(name) else "faint"
