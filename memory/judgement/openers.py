"""What people put around a statement: "ok so", "by the way", "remember that"."""

import re

from core.text.words import either

_FILLER = either("""
    \\d(?=,\\s), oh, ok, okay, wow, alright, yep, huh, and, also, but, so, plus, well, hey, hi, hello, yeah,
    yes, no(?=[,.]), nope, actually, anyway, again, please, pls, thanks, great, cool, sorry, ugh, hmm+,
    wait(?! (?:for|until|till|at least|\\d+)\\b), look(?! (?:at|in|into|for|up|through|over|before)\\b),
    bro, dude, wtf, ffs, damn(?: it)?, fuck(?: me| sake)?,
    honestly, just, because, since, cause, cuz, given that, seeing as, as(?= I| we), one more thing,
    one thing(?! to), one(?= thing to), last thing, quick note, side note, p\\.?s\\.?, correction,
    update(?=:), important(?=:), that'?s (?:outdated|out of date|stale|old|wrong)(?=[,:.])
""")
_ASIDE = either("""
    (?:keep|bear) in mind(?: that)?, in (?:the )?future, in general, btw, by the way, fyi, fwiw, heads.up,
    for context, context(?=:), background(?=:), (?:just )?so you know, you should know(?: that)?,
    in case it (?:matters|helps), note(?: that|(?=:)), (?:as )?a reminder, reminder(?=:), as you know,
    por cierto, au fait, übrigens, кстати
""")
# Keep-words that also begin other things, such as a "remember me" box, count only before a statement.
_THEN_A_STATEMENT = (
    r"(?=\s*(?:[,:.!—–-]|$)|\s(?:i|we|you|my|our|the|all|always|never|don'?t|do|use|please)\b)"
)
# After "remember", these call a thing or a chore to mind. They state nothing.
_RECALLS = r"(?:to|when|how|what|why|where|which|if|me)\b|this is"
_RECALLS += r"|(?:the|that) (?!now|here)\w+[^s] (?:we|you|I|with|from|where|of)\b"
_OURS = "(?:repo\\w*|project|codebase|team|future)"
_WHAT_FOLLOWS = r"(?: this| that| these| it(?=\W*$)| the following| for (?:later|next time))"
_FOR_KEEPS = either(rf"""
    (?:remember|memori[sz]e)(?!\s(?:{_RECALLS}))(?: please)?{_WHAT_FOLLOWS}+,
    (?:take note|keep in memory) that, note to self(?=:),
    remember(?!\s(?:{_RECALLS}))(?=\s*[,:.!—–-]|\s*$|\s\S+\s\S+\s\S),
    (?:can|could|would|will) you (?:please )?remember that(?= \S+ \S+ \S),
    (?:save|keep) (?:this|that) for (?:later|next time)(?=:), add to your memory(?: that|(?=:)),
    don'?t forget that, for future (?:reference|sessions|chats),
    for the future, for the record, (?:make a )?note for (?:later|next time|the future),
    make a note(?: that|(?=:)), (?:thing|something) to (?:remember|keep in mind|know), from now on,
    from here on(?: out)?, (?:going|moving) forward{_THEN_A_STATEMENT},
    as a (?:general )?rule,
    (?:\w+ )?(?:rule|convention|policy|decision|preference)(?: of thumb| here| for th\w+ {_OURS})?(?=:),
    recuerda que, ten en cuenta que, a partir de ahora, retiens que, désormais, merk dir, ab jetzt,
    lembre que, запомни, 记住
""")
_CLOSING_KEEPS = either("""
    (?:so )?(?:please )?(?:remember (?:that|this|it)|keep (?:that|this) in mind|don'?t forget it),
    from now on,
    for future reference
""")
_LEAD = re.compile(
    rf"(?:(?:(?P<keeps>{_FOR_KEEPS})|(?P<aside>{_ASIDE})|{_FILLER})(?![\w'-])[\s,:;!.，：—–-]*)*",
    re.IGNORECASE,
)
_TRAIL = re.compile(
    rf"(?:[\s,]+(?:(?P<keeps>{_CLOSING_KEEPS})|(?:going forward|btw|by the way|fyi|just so you know)"
    r"|(?:like |as )?i (?:said|told you)"
    r"|please|pls|thanks|thx|(?<!\bis )(?<!\bare )ok(?:ay)?|though|actually|lol|ff+s))*[\s.,;:!?。！]*$",
    re.IGNORECASE,
)
_IN_PASSING = re.compile(
    r"(?i)\bremember(?:,| (?!(?:that|this|these|it|for|please|the following)\b)\w)|forget that|^\W*policy:"
    r"|\b(?:now on|forward) the\b"
)
_REMEMBER = re.compile("(?i)remember|memor|later|next time|note")
_POLITE = re.compile(
    r"(?i)^(?:can|could|would|will) you (?:please )?(?=always|never|stop|not |be |call |keep your)"
)


def bare(text: str) -> str:
    text = _LEAD.sub("", _unbracketed(text).lstrip(" ,;:)—–-"), count=1)
    return _POLITE.sub("", without_closing(text))


def without_closing(text: str) -> str:
    return _TRAIL.sub("", text, count=1)


def _unbracketed(text: str) -> str:
    return text[1:-1] if text[:1] + text[-1:] == "()" and ")" not in text[:-1] else text


def is_for_keeps(text: str) -> bool:
    """Whether it says outright that it is to be remembered."""
    return any(found and found["keeps"] for found in (_LEAD.match(text), _TRAIL.search(text)))


def says_remember(text: str) -> bool:
    """Whether it opens by telling the agent to remember what follows."""
    return bool((found := _LEAD.match(text)) and _REMEMBER.search(found["keeps"] or ""))


def closes_with_remember(text: str) -> bool:
    return bool((found := _TRAIL.search(text)) and found["keeps"] and "now on" not in found["keeps"].lower())


def is_an_aside(text: str) -> bool:
    return bool((found := _LEAD.match(text)) and found["aside"])


def is_outright(text: str) -> bool:
    """ "Remember, we're in a hurry" is also how people steer a task. "Remember that …" leaves no doubt."""
    return is_for_keeps(text) and not _IN_PASSING.search(text)


def is_polite_order(text: str) -> bool:
    """ "Can you stop apologising?" asks nothing."""
    return bool(_POLITE.match(_LEAD.sub("", text, count=1)))
