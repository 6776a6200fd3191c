"""A rule in the person's own words, tied to the call that it is about and made to stand alone.

Whether words object, and whether they are meant to last, is the judge's to say.
"""

import posixpath
import re
from collections.abc import Sequence

from core.text.prose import sentences
from core.text.shell import Command
from core.text.words import terms
from lessons import signs
from lessons.attempts import Attempt, relative
from lessons.learning.findings import Certainty, Finding
from lessons.learning.guardrails import culprit
from lessons.learning.naming import code, gist, is_risky, risky_gist
from lessons.mentions import opens_with_a_negation
from lessons.patterns import any_matches, is_file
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
    r"^(?:(?:no+|nope|nah|stop|wait|hold on|ugh|hey|oh|ok|okay|yes|sorry|actually|again|whoa|argh|non|nein"
    r"|wrong)\s*(?:[,.!:;—–-]+\s*|$)|(?:no+|nope) (?=use|don|do not|never|we|run|please)"
    r"|(?:please|pls|just|and|but),? |(?:i (?:already )?(?:told you|said)|remember|from now on"
    r"|in (?:the )?future)(?: before| that| to)?[,:]? )+",
    re.IGNORECASE,
)
_OFFERS = re.compile(r"^(?:always )?use\b|^run \w+ with\b|\binstead\b", re.IGNORECASE)
# A word that may name a program to use, unlike those of "app.tsx" and "publish it to npm".
_OFFERED = re.compile(r"(?<![\w./-])(?<!to )(?<!on )(?<!the )(?<!from )[a-z][a-z0-9-]*(?![\w/-]|\.\w)")
_A_WHOLE_BAN = re.compile(r"Never (?!(?:against|on|in|from|with|without|to|for|before)\b)\w+ \w")
_FOR_GOOD = re.compile(r"(?i)\b(?:always|never(?! ?mind)|ever|from now on|in this (?:repo|project))\b")
_READS_AS_A_RULE = re.compile(
    r"(?i)(?:(?:we|you (?:should|must)) )?(?:use|never|always|don't|do not|stop|avoid|prefer|only|run|ask)\b"
    r"|instead of|this (?:repo|project) uses"
)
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


def was_only_for_now(prompt: str) -> bool:
    """After a denial: "not yet", or "that was a slip"."""
    return any(judge(sentence).once for sentence in sentences(prompt)[:2])


def is_lasting(words: str) -> bool:
    said = [each for each in sentences(words) if not _asks(each)]
    return any(_FOR_GOOD.search(each) or judge(each).lasting >= SURELY for each in said)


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


def forbids(text: str, attempt: Attempt) -> bool:
    rule = rule_of(text)
    edits = any(is_file(kept, path) for kept in rule.keep for path in attempt.call.edited)
    return edits or any(map(rule.forbids, attempt.commands))


def spoken_of(text: str, attempt: Attempt) -> Command | None:
    """The command that the words name, as "why did you push?" names `git push`."""
    named = {each: names_it(text, each) for each in attempt.acting}
    return max((each for each in named if named[each]), key=named.__getitem__, default=None)


def names_it(text: str, command: Command) -> int:
    """How many of the command's words, or its risky flags', the text has."""
    said = set(terms(re.sub(r"--", " ", text)))
    said -= _RUNNING if said & _RUNNING else _SAID_OF_ANY_WORK
    # "Git" alone does not say which of its commands.
    name = gist(command.forms[-1]).removeprefix("git ").removeprefix("gh ").rpartition("/")[2]
    flags = " ".join(word for word in command.words if is_risky(word, command) and len(word) > 5)
    return len(said & _terms_of(f"{name} {re.sub('(?=[A-Z])', ' ', flags)}"))


def holds_everywhere(text: str) -> bool:
    return bool(_EVERYWHERE.search(text))


def is_about(text: str, attempt: Attempt) -> bool:
    is_the_file = any(posixpath.basename(each) in text for each in attempt.call.edited)
    return bool(spoken_of(text, attempt) or (is_the_file and _OF_THE_FILE.search(text)))


def prohibition_in(said: Sequence[str]) -> str:
    """The first sentence that says what not to do, if it can be kept as it reads."""
    bare = (_bare(sentence) for sentence in said if not _asks(sentence))
    orders = (each for each in bare if opens_with_a_negation(each) and _READS_AS_A_RULE.match(each))
    return next((_as_sentence(each) for each in orders if len(each.split()) > 2 and len(each) < LONGEST), "")


def says_as_much(stated: Finding, shown: Finding) -> bool:
    """Whether the person's words are a rule that tells the two calls apart, as the inferred one does."""
    rule = stated.stop_rule
    stops_wrong, stops_right = (
        each and rule.verdict_on(each) != "allow" for each in (shown.wrong, shown.right)
    )
    is_precise = not stops_right if shown.right else bool(rule.allow_after)
    reads_well = all(map(_READS_AS_A_RULE.match, (_bare(stated.quote), stated.text)))
    return bool(reads_well and stops_wrong and is_precise)


def rule_in(
    words: str, attempt: Attempt, later: Sequence[Attempt], cwd: str, is_reply: bool
) -> Finding | None:
    said = [each for each in sentences(words)[:SENTENCES_READ] if _bare(each)]
    judged = [_certainty(each, attempt, later, is_reply) for each in said]
    if not any(judged):
        return None
    first = judged.index("sure" if "sure" in judged else "faint")
    # A stand-in is named for good, whatever is said next; a bare "don't" may be taken back by it.
    around = said[: first + (1 if _alternative(_bare(said[first]), attempt) else 2)]
    if judge(said[first]).lasting < SURELY and any(judge(each).once for each in around):
        return None
    kept = _with_its_reasons(said[first : first + 3], attempt)
    text = " ".join(_as_sentence(_NEXT_TASK.sub("", _bare(each))) for each in kept)
    wrong = _meant(text, attempt)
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
        objects_to=_alternative(text, attempt) or (risky_gist(wrong) if wrong else ""),
    )


def standing_alone(text: str, attempt: Attempt, wrong: Command | None, cwd: str) -> str:
    """Adds what "that" and "instead" referred to, so that the lesson makes sense in another conversation."""
    if replaced := _alternative(text, attempt):
        return _in_place_of(replaced, text, attempt)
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
    # "Never commit secrets" says when it applies, and is no reason to hold up every commit.
    if (verb == "edit" and not _OF_THE_FILE.search(text)) or (wrong and _needs_no_occasion(text, wrong)):
        return text
    return f"Before {'running' if verb == 'run' else 'editing'} {name}: {_lower_first(text)}"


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
        bare = _bare(sentence)
        is_about_it = _meets(bare, attempt) or _alternative(bare, attempt) or _REASON.match(bare)
        if (
            not is_about_it
            or judge(sentence).once
            or _asks(sentence)
            or len("".join([*kept, sentence])) > LONGEST
        ):
            break
        kept.append(sentence)
    return kept


def _certainty(sentence: str, attempt: Attempt, later: Sequence[Attempt], is_reply: bool) -> Certainty | None:
    bare = _bare(sentence)
    if _asks(sentence) or not terms(bare) or len(bare) > LONGEST:
        return None
    lasts = judge(sentence).lasting >= PROBABLY
    if _alternative(bare, attempt):
        return "sure" if _offers_a_command(bare, attempt, later) else None
    if forbids(bare, attempt):
        # "Don't run the tests, just commit" may steer this task alone.
        return "sure" if lasts or _FOR_GOOD.search(bare) or rule_of(bare).prefer else "faint"
    return "sure" if _is_a_rule_about(sentence, attempt, is_reply) else None


def _is_a_rule_about(sentence: str, attempt: Attempt, is_reply: bool) -> bool:
    """Words that name no command to avoid. Most only say what the code should do, and are the task."""
    bare, verdict = _bare(sentence), judge(sentence)
    is_a_ban = opens_with_a_negation(bare)
    # A reproach, such as "I did not ask for a commit", could not be kept as it reads.
    lasts = verdict.lasting >= PROBABLY and (is_a_ban or not verdict.objects)
    if _POINTING.search(bare):
        # "Don't edit that file, it's generated" gives a reason that will be as true next time.
        return lasts or (is_a_ban and bool(_REASON.match(bare.partition(", ")[2])))
    if _meets(bare, attempt) or is_about(bare, attempt):
        return lasts
    is_an_order = bool(_READS_AS_A_RULE.match(bare)) and len(bare) < LONGEST / 2
    named = _terms_of(" ".join(word for each in attempt.acting for word in each.words[:4]))
    if named & set(terms(bare)) - _RUNNING:
        return lasts and is_an_order
    # In the next prompt, a rule that names nothing of the call is the filer's.
    return is_reply and lasts and is_an_order and bool(_FOR_GOOD.search(sentence))


def _offers_a_command(text: str, attempt: Attempt, later: Sequence[Attempt]) -> bool:
    """In "use dayjs" and "use staging" it is a package or a place, which only this task wants."""
    ran = {word for each in later[:3] for command in each.acting for word in gist(command.words).split()}
    offered = rule_of(text).prefer
    return not offered or any(
        each.program in KNOWN | ran or len(each.words) > 1 or "/" in each.words[0] for each in offered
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
    return next(forbidden, None) or next(alike, None) or spoken_of(text, attempt) or culprit(attempt)


def _meets(text: str, attempt: Attempt) -> bool:
    rule = rule_of(text)
    edits = any(is_file(named, path) for named in rule.watch_files for path in attempt.call.edited)
    return edits or forbids(text, attempt) or any(any_matches(rule.watch, c) for c in attempt.acting)


def _needs_no_occasion(text: str, command: Command) -> bool:
    """The words name their own, or ban something that the call is not."""
    is_other = _A_WHOLE_BAN.match(text) and not set(terms(text)) & _terms_of(" ".join(command.words[:4]))
    return bool(is_other) or any(each.words[0] == command.program for each in rule_of(text).about)


def _alternative(text: str, attempt: Attempt) -> str:
    """What the words offer something in place of, named as broadly as they mean it."""
    rule = rule_of(text)
    if rule.steps:
        return ""
    if forbidden := next((each for each in attempt.commands if rule.prefer and rule.forbids(each)), None):
        return next(each.program for each in rule.avoid if each.matches(forbidden))
    if program := _with_a_rival_in(text, attempt):
        return program
    wrong = _meant(text, attempt)
    if wrong and rule.prefer and not any_matches(rule.prefer, wrong) and _OFFERS.search(text):
        return "" if _meets(text, attempt) else risky_gist(wrong)
    return ""


def _with_a_rival_in(text: str, attempt: Attempt) -> str:
    """A few words that name another program for the job offer it, in any language."""
    rule, is_short = rule_of(text), len(text.split()) <= LONGEST_LEAD_IN
    named = {*_OFFERED.findall(text.lower() * is_short)} - (ALSO_ENGLISH - {"poetry"})
    named = (named | {each.program for each in rule.prefer}) - {each.program for each in rule.avoid}
    # The innermost first: `python -m pip` is refused for its pip.
    forms = (form for command in attempt.acting or attempt.commands for form in reversed(command.forms))
    others = (program for form in forms if (program := Command(form).program) not in named)
    return next((program for program in others if any(are_rivals(each, program) for each in named)), "")


def _terms_of(text: str) -> set[str]:
    found = set(terms(re.sub(r"[/.:_-]", " ", text)))
    return found | set(terms("test suite")) if found & _TESTING else found


def _bare(sentence: str) -> str:
    return _OPENING.sub("", sentence.replace("’", "'"))


def _asks(sentence: str) -> bool:
    return sentence.endswith(("?", "？", "؟"))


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
