"""Whether a prompt asks not to be kept: "between us, and don't write this down: …"."""

import re

from core.text.excerpts import both_ends

# What stands in History for such a turn. It asks not to be kept too, so no reader needs a second test.
WITHHELD = "[Off the record]"
# The request opens or closes a prompt. The middle of a long one is a paste.
_EDGE = 3000

_IT = (
    r"(?:any of )?(?:it|this|that|these|the following|what (?:i|follows)[\w' ]{0,30}?)"
    r"(?: (?:one|part|bit|conversation|chat))?"
)
_KEEPERS = r"(?:(?:your|any|project|long.term) (?:memor(?:y|ies)|notes|history)|the record|naseem)"
# With a subject before it, it is no request: "I don't remember that".
_NOT = (
    r"(?:(?<!\bi )(?<!\bwe )(?<!\bthey )(?<!ly )(?<!still )"
    r"(?:do not|don'?t|never|you (?:not|didn'?t))(?: ever)?"
    r"|no need to|(?:do not|don'?t) want you to)(?: \w+(?: this| it)?(?: to anyone)? or)?"
)
_CLAUSE_START = (
    r"(?:^|(?<=[.,;:!?(\[—–-])|\b(?:and|but|so)\b)\s*+"
    r"(?:(?:please|pls|just|ok|okay|also|btw|fyi|now|strictly|totally|let'?s|can you|can we|could you) )*"
)
_CLAUSE_END = r"(?=\s*+(?:$|[,;:!?)\]—–]|[.-](?!\w)|(?:please|pls|ok|okay|but|and|though|because)\b))"
_KEEP = "(?:save|store|record|keep|note|file|log|write|put|add|commit)"
# Said of a file or a value too, so it counts only where it leads in to something, or is an aside.
_DO_NOT_SAVE = rf"(?:please )?{_NOT} (?:save|store|keep|file|log|persist) {_IT}"
_HERE = "this (?:chat|conversation|session|room)"
_PRIVATE = "(?:off.the.record|between (?:us|you and (?:me|i)|ourselves|the two of us)|in confidence)"
_REQUESTS = (
    rf"{_NOT} (?:write|jot|note) (?:{_IT} down|down {_IT})",
    rf"{_NOT} (?:remember|memori[sz]e|record|note|retain) {_IT}(?: later)?{_CLAUSE_END}",
    rf"\bth(?:is|at) (?:(?:should|must)(?: not|n'?t) be|is not to be) (?:remembered|recorded|written down"
    rf"|(?:saved|stored|kept)(?: anywhere| (?:in|to) (?:memory|{_KEEPERS})|(?=:))){_CLAUSE_END}",
    rf"(?:do not|don'?t) want th(?:is|at) (?:remembered|recorded|written down){_CLAUSE_END}",
    rf"{_NOT} (?:{_KEEP}|remember) {_IT} (?:anywhere|(?:in|to|into|on) {_KEEPERS}){_CLAUSE_END}",
    rf"{_CLAUSE_START}{_IT} (?:stays in|does(?: not|n'?t) leave) {_HERE}{_CLAUSE_END}",
    r"^(?:confidential|for your eyes only|keep this (?:private|secret))(?=:| [—–-] )",
    rf"{_CLAUSE_START}forget (?:that )?i (?:said|told you) this{_CLAUSE_END}",
    rf"(?:{_NOT} (?:make|take|keep) (?:a |any )?|^no )(?:notes?|record) (?:of|on) {_IT}{_CLAUSE_END}",
    # "In memory" is usually about RAM, when it says what to do instead.
    rf"{_NOT} {_KEEP} {_IT} (?:(?:in)?to memory{_CLAUSE_END}|in memory(?= ?(?:$|[:.!—–-])))",
    rf"^{_DO_NOT_SAVE}(?= ?(?:[:.!—–]|- |,? but\b))|{_DO_NOT_SAVE}:|\({_DO_NOT_SAVE}\)",
    rf"{_NOT} (?:save|store|keep|log) {_HERE}{_CLAUSE_END}|rather {_DO_NOT_SAVE}{_CLAUSE_END}",
    rf"(?<=[.!?] )(?:please )?{_NOT} (?:save|store|keep|file|log) (?:any of )?(?:this|that)[.!]?\Z",
    rf"{_CLAUSE_START}{_IT}(?: is|'s) (?:strictly )?confidential{_CLAUSE_END}",
    rf"{_CLAUSE_START}{_PRIVATE}(?:{_CLAUSE_END}| (?:i|my|we|he|she|they)\b)",
    rf"{_CLAUSE_START}(?:keep {_IT}|{_IT}(?: is| stays| remains|'s)|go) (?:just |strictly )?{_PRIVATE}\b",
    rf"{_CLAUSE_START}keep {_IT} (?:to yourself|confidential)\b",
    rf"{_CLAUSE_START}(?:(?:keep|leave) {_IT} out of|(?:{_IT} is )?not for) {_KEEPERS}{_CLAUSE_END}",
    rf"{_CLAUSE_START}(?:keep|leave) (?:any of )?th(?:is|at) out of memory{_CLAUSE_END}",
    rf"{_CLAUSE_START}forget {_IT} (?:afterwards|after (?:you|this|that))",
    rf"\b(?:quede entre nosotros|no (?:lo )?(?:anotes|apuntes|recuerdes)(?: esto)?{_CLAUSE_END})",
    rf"\b(?:(?:reste|ça|cela) entre nous|ne (?:le )?(?:note|retiens|mémorise) pas(?: ça)?{_CLAUSE_END})",
    rf"\b(?:bleibt unter uns|(?:schreib|merk)e? (?:dir )?(?:das|es) (?:bitte )?nicht(?: auf)?{_CLAUSE_END})",
    rf"\b(?:между нами|не (?:записывай|запоминай)(?: это)?){_CLAUSE_END}",
    r"fica entre nós|não anote isso|(?:不要|别)记[下住]|オフレコ|لا (?:تسجل|تحفظ|تدون) هذا",
)
# Every request holds one of these, which spares most prompts the search.
_CUE = re.compile(
    r"(?:not|n'?t|ever) (?:write|jot|note|rem|memo|rec|ret|save|store|keep|file|log|put|add|comm|[mt]ake)"
    r"|(?:n'?t|not) (?:want|be|to be|persist|leave|mention|tell|share)|no (?:need|note)|stays in|eyes only"
    r"|keep this|record|between (?:us|you|our|the two)|confiden|to yourself|forget"
    r"|(?:out of|not for) [\w -]{0,25}(?:mem|not|his|nas)"
    r"|entre n|anote|apuntes|recuerdes| pas\b|unter uns|nicht|[\u0400-\u06ff\u3040-\u9fff]"
)
# Code, and words that are only mentioned: a button called "Off the record".
_MENTIONED = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`|\"[^\"\n]*\"|“[^”\n]*”", re.DOTALL)
_JUST_SAID = (
    r"(?:(?:that|the|my) (?:last|previous) (?:message|prompt|bit|part|thing)"
    r"|what i (?:just )?(?:said|wrote|told you))"
)
_TAKES_BACK = (
    rf"(?:{_CLAUSE_START}that was|{_JUST_SAID} (?:was|is|stays)|keep {_JUST_SAID})"
    rf" (?:meant to be |supposed to be |strictly )?(?:{_PRIVATE}|confidential){_CLAUSE_END}"
    rf"|{_NOT} (?:remember|record|save|store|keep) {_JUST_SAID}{_CLAUSE_END}"
)


def asks_not_to_keep(prompt: str) -> bool:
    said = _request_in(prompt)
    return bool(said and re.search("|".join(_REQUESTS), re.sub(_TAKES_BACK, "…", said), re.MULTILINE))


def takes_back_the_last(prompt: str) -> bool:
    """As in "oops, that was off the record"."""
    said = _request_in(prompt)
    return bool(said and re.search(_TAKES_BACK, said, re.MULTILINE))


def _request_in(prompt: str) -> str:
    """The prompt in plain form, or nothing when it cannot hold a request."""
    said = both_ends(prompt, _EDGE).lower().replace("’", "'")
    return re.sub(r"[ \t*]+", " ", _MENTIONED.sub("…", said)).strip() if _CUE.search(said) else ""
