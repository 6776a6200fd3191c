"""Entries that were true for a moment."""

from core.text.words import either, fold, phrases
from memory.tidy.signs import LONGEST, reads_as

_DOING = either("""
    waiting, working on, trying, debugging, investigating, looking, reading, running the, tried,
    (?:re-?)?ran, fixed, finished, pushed, committed, opened, looked, checked, restarted, asked, said
""")
_SIGNS = {
    "It was true only for the moment.": phrases(r"""
        today(?!'s date), tonight, yesterday, tomorrow, right now, just now, for now, at the moment, so far,
        currently \w+ing, currently (?:on|down|broken|red|stuck|blocked), temporar\w+, last night,
        this (?:morning|afternoon|evening|time|once|week|session|run|task|pr|chat|conversation),
        (?:minutes?|hours?) ago, in (?:an|\d+|five|ten) (?:min\w*|hours?), hoy, ayer, aujourd'hui, heute,
        gestern, hoje, oggi, сегодня, вчера, 今天, 刚才, 今日, 오늘, اليوم
    """),
    "It is the state of a task.": phrases(rf"""
        ^todo, ^wip, ^next(?: step| up|:), ^(?:still )?need to, ^let me, in progress, halfway, about to,
        ^(?:(?:i|we|user|the user|agent)(?:'m|'re| am| is| are)? )?(?:just |still |now )?{_DOING}
    """),
    "It is the result of one run.": phrases(r"""
        (?:is|are|still) failing, failed (?:once|twice|with|on|at|because), timed out, traceback, crashed,
        exit(?:ed with)? code \d+, (?:on|at) line \d+, \d+ (?:tests? )?(?:passed|failed), tests passed
    """),
    "It is small talk.": phrases(
        r"^(?:thanks?|ok|okay|great|nice|cool|hmm+|hello|hi|perfect), lol, haha, brb"
    ),
}
# A rule or a remedy outlasts the incident that it mentions.
_ADVICE = phrases(r"""
    always, never, every, whenever, must, should, instead, avoid, prefer\w*, because of, decided, by design,
    on purpose, (?:^|[:;,.] |so )(?:use|run|pass|set|give|check|do not|don't|if|when|before)
""")


def why_one_off(text: str, thorough: bool) -> str:
    """Empty for an entry that may last."""
    folded = fold(text[:LONGEST])
    reason = next((reason for reason, sign in _SIGNS.items() if sign.search(folded)), "")
    if (reason or thorough) and not _ADVICE.search(folded):
        lasts = not reads_as(text, "drop", sign=reason, thorough=thorough)
        return "" if lasts else reason or "It reads as a one-off detail."
    return ""
