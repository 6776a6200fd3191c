"""A rule in the person's own words, tied to the call that it is about and made to stand alone."""

import re
from collections.abc import Sequence

from core.text.prose import sentences
from core.text.shell import Command
from core.text.words import terms
from lessons import signs
from lessons.attempts import Attempt, relative
from lessons.learning.findings import Certainty, Finding
from lessons.learning.naming import code, gist, risky_gist
from lessons.learning.referents import (
    LONGEST_LEAD_IN,
    OF_THE_FILE,
    RUNNING,
    command_meant,
    forbids,
    is_about,
    meets,
    replaced_by,
    terms_of,
)
from lessons.learning.remarks import (
    FOR_GOOD,
    LONGEST,
    PROBABLY,
    READS_AS_A_RULE,
    SENTENCES_READ,
    SURELY,
    as_sentence,
    asks,
    holds_everywhere,
    is_about_the_task,
    without_opening,
)
from lessons.mentions import opens_with_a_negation
from lessons.programs import KNOWN
from lessons.rules import rule_of
from memory.judgement.judge import judge
from memory.judgement.openers import without_closing

_A_WHOLE_BAN = re.compile(r"Never (?!(?:against|on|in|from|with|without|to|for|before)\b)\w+ \w")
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


def says_as_much(stated: Finding, shown: Finding) -> bool:
    """Whether the person's words are a rule that tells the two calls apart, as the inferred one does."""
    rule = stated.stop_rule
    stops_wrong, stops_right = (
        each and rule.verdict_on(each) != "allow" for each in (shown.wrong, shown.right)
    )
    is_precise = not stops_right if shown.right else bool(rule.allow_after)
    reads_well = all(map(READS_AS_A_RULE.match, (without_opening(stated.quote), stated.text)))
    return bool(reads_well and stops_wrong and is_precise)


def rule_in(
    words: str, attempt: Attempt, later: Sequence[Attempt], cwd: str, is_reply: bool
) -> Finding | None:
    said = [each for each in sentences(words)[:SENTENCES_READ] if without_opening(each)]
    judged = [_certainty(each, attempt, later, is_reply) for each in said]
    if not any(judged):
        return None
    first = judged.index("sure" if "sure" in judged else "faint")
    # A stand-in is named for good, whatever is said next; a bare "don't" may be taken back by it.
    around = said[: first + (1 if replaced_by(without_opening(said[first]), attempt) else 2)]
    if judge(said[first]).lasting < SURELY and any(judge(each).once for each in around):
        return None
    kept = _with_its_reasons(said[first : first + 3], attempt)
    cut = (without_closing(_NEXT_TASK.sub("", without_opening(each))) for each in kept)
    text = " ".join(map(as_sentence, cut))
    wrong = command_meant(text, attempt)
    restated = _restated(text, wrong) if wrong else text
    if not restated:
        return None
    return Finding(
        standing_alone(restated, attempt, wrong, cwd),
        "words",
        "sure" if judged[first] == "sure" and restated == text else "faint",
        " ".join(kept),
        tool=attempt.call.name
        if attempt.call.name.startswith(("mcp__", "Web")) and not attempt.commands
        else "",
        everywhere=holds_everywhere(text),
        wrong=wrong,
        objects_to=replaced_by(text, attempt) or (risky_gist(wrong) if wrong else ""),
    )


def standing_alone(text: str, attempt: Attempt, wrong: Command | None, cwd: str) -> str:
    """Adds what "that" and "instead" referred to, so that the lesson makes sense in another conversation."""
    if replaced := replaced_by(text, attempt):
        return _in_place_of(replaced, text, attempt)
    if meets(text, attempt):
        return text
    if wrong:
        verb, name = "run", code(risky_gist(wrong))
    elif attempt.call.edited:
        verb, name = "edit", code(relative(attempt.call.edited[0], cwd))
    else:
        return text
    if _POINTING.search(text):
        return _POINTING.sub(lambda _: f"{verb} {name}", text, count=1)
    # "Never commit secrets" says when it applies, and is no reason to hold up every commit.
    if (verb == "edit" and not OF_THE_FILE.search(text)) or (wrong and _needs_no_occasion(text, wrong)):
        return text
    occasion = f"{'running' if verb == 'run' else 'editing'} {name}"
    if opens_with_a_negation(text):
        return f"{text} Ask before {occasion}."
    return f"Before {occasion}: {_lower_first(text)}"


def _in_place_of(replaced: str, text: str, attempt: Attempt) -> str:
    if forbids(text, attempt) and signs.names(text.lower(), replaced.split()[0]):
        return text
    if len(text.split()) == 1:
        return f"Use {text.rstrip('.')}, not {code(replaced)}."
    if re.match(r"(?:Use|Run) ", text):
        rest = re.sub(r" instead\b(?! of)| instead of (?:that|this|it)\b", "", _lower_first(text), count=1)
        return f"Instead of {code(replaced)}, {rest}"
    return f"Do not use {code(replaced)}: {_lower_first(text)}"


def _with_its_reasons(said: list[str], attempt: Attempt) -> list[str]:
    kept = said[:1]
    for sentence in said[1:]:
        bare = without_opening(sentence)
        is_about_it = meets(bare, attempt) or replaced_by(bare, attempt) or _REASON.match(bare)
        if (
            not is_about_it
            or judge(sentence).once
            or asks(sentence)
            or len("".join([*kept, sentence])) > LONGEST
        ):
            break
        kept.append(sentence)
    return kept


def _certainty(sentence: str, attempt: Attempt, later: Sequence[Attempt], is_reply: bool) -> Certainty | None:
    bare = without_opening(sentence)
    if asks(sentence) or not terms(bare) or len(bare) > LONGEST or is_about_the_task(sentence):
        return None
    lasts = judge(sentence).lasting >= PROBABLY
    if replaced_by(bare, attempt):
        if not _offers_a_command(bare, attempt, later):
            return None
        return "faint" if _may_be_for_now(bare, attempt) and not FOR_GOOD.search(bare) else "sure"
    if forbids(bare, attempt):
        # "Don't run the tests, just commit" may steer this task alone.
        return "sure" if lasts or FOR_GOOD.search(bare) or rule_of(bare).prefer else "faint"
    return "sure" if _is_a_rule_about(sentence, attempt, is_reply) else None


def _is_a_rule_about(sentence: str, attempt: Attempt, is_reply: bool) -> bool:
    """Words that name no command to avoid. Most only say what the code should do, and are the task."""
    bare, verdict = without_opening(sentence), judge(sentence)
    is_a_ban = opens_with_a_negation(bare)
    # A reproach, such as "I did not ask for a commit", could not be kept as it reads.
    lasts = verdict.lasting >= PROBABLY and (is_a_ban or not verdict.objects)
    if _POINTING.search(bare):
        # "Don't edit that file, it's generated" gives a reason that will be as true next time.
        return lasts or (is_a_ban and bool(_REASON.match(bare.partition(", ")[2])))
    if meets(bare, attempt) or is_about(bare, attempt):
        return lasts
    is_an_order = bool(READS_AS_A_RULE.match(bare)) and len(bare) < LONGEST / 2
    named = terms_of(" ".join(word for each in attempt.acting for word in each.words[:4]))
    if named & set(terms(bare)) - RUNNING:
        return lasts and is_an_order
    # In the next prompt, a rule that names nothing of the call is the filer's.
    return is_reply and lasts and is_an_order and bool(FOR_GOOD.search(sentence))


def _offers_a_command(text: str, attempt: Attempt, later: Sequence[Attempt]) -> bool:
    """In "use dayjs" and "use staging" it is a package or a place, which only this task wants."""
    ran = {word for each in later[:3] for command in each.acting for word in gist(command.words).split()}
    offered = rule_of(text).prefer
    return not offered or any(
        each.program in KNOWN | ran or len(each.words) > 1 or "/" in each.words[0] for each in offered
    )


def _may_be_for_now(text: str, attempt: Attempt) -> bool:
    """A part of the same job, as `test:unit` is of `test`, or an unknown way to look something up."""
    offered = rule_of(text).prefer
    jobs = tuple(f"{word}:" for each in attempt.acting for word in each.words[1:3])
    is_a_part = any(re.search(rf"{re.escape(job)}\w", text) for job in jobs)
    return is_a_part or not (attempt.acting or all(each.program in KNOWN for each in offered))


def _restated(text: str, wrong: Command) -> str:
    """Words that come to the command only after a story cannot be kept as they read. Their rule can."""
    rule = rule_of(text)
    story, named, _ = text.partition(wrong.program or wrong.words[0])
    if not (named and rule.forbids(wrong)) or (len(story.split()) <= LONGEST_LEAD_IN and ".." not in text):
        return text
    banned = next(each for each in rule.avoid if each.matches(wrong))
    return f"Use {code(rule.prefer[0].line)} instead of {code(banned.line)}." if rule.prefer else ""


def _needs_no_occasion(text: str, command: Command) -> bool:
    """The words name their own, or ban something that the call is not."""
    is_other = _A_WHOLE_BAN.match(text) and not set(terms(text)) & terms_of(" ".join(command.words[:4]))
    return bool(is_other) or any(each.words[0] == command.program for each in rule_of(text).about)


def _lower_first(text: str) -> str:
    return (
        text[0].lower() + text[1:] if re.match(r"[A-Z][a-z']", text) and not text.startswith("I'") else text
    )
