"""What a command's output shows. It is read only to tell kinds of failure apart, and none of it is kept."""

import re
from functools import cache

from core.text.excerpts import both_ends

EDGE = 2000

_SIGNS = {
    "missing": r"command not found|\S: not found$|not recognized as|unknown command:|shim binary"
    r"|executable file not|no version is set|bad interpreter",
    "unknown": r"missing script|no rule to make|(?:unknown|no such|unrecognized|invalid) (?:sub)?(?:command"
    r"|task|target)|(?:command|task|script) (?:\S+ )?not found|does not contain recipe|is not a \S+ command"
    r"|is ambiguous|invalid choice|NO_SCRIPT|no task \S+ found|don't know how to build",
    "option": r"(?:unknown|unrecognized|invalid|illegal|unexpected|bad|no such"
    r"|unsupported) (?:option|argument"
    r"|flag|switch)(?!.* after filename)|flag provided but not|unknown shorthand|invalid command code"
    r"|(?:--|option )\S+ .{0,20}(?:was|been|is) (?:removed|replaced|renamed|no longer)",
    "transient": r"timed out|(?<!-)timeout\b(?![:=])|ETIMEDOUT|ECONNRESET|EAI_AGAIN|connection reset"
    r"|temporar(?:y|ily)|rate.?limit|too many requests|service unavailable|bad gateway|socket hang up"
    r"|could not resolve host|try again later|network (?:error|is unreachable)|EADDRINUSE|already in use"
    r"|index\.lock|could not get lock|(?:is|are) (?:locked|busy)|already (?:exists|allocated|running|taken)"
    r"|\b(?:HTTP|status|code|error):? (?:429|50[0234])\b|quota|throttl|overloaded|no space left"
    r"|deadline exceeded|^Killed|TLS handshake|unexpected EOF|broken pipe|operation not permitted|\bEPERM\b"
    r"|read-only file system|(?:by|in|inside) (?:the )?sandbox|sandbox(?:ed| denied| violation| restrict)",
    "check failed": r"\b[1-9]\d* (?:failed|failing|failures?|fail)\b|AssertionError|--- FAIL"
    r"|^(?-i:FAIL(?:ED)?)\b|error TS\d"
    r"|error\[E\d|SyntaxError|NameError|TypeError|found [1-9]\d* errors?"
    r"|\b[1-9]\d* (?:issues?|problems?|offenses?)\b|would reformat|would be reformatted|code style issues",
    "passed": r"\b[1-9]\d* (?:pass|passed|passing)\b|\b0 (?:fail|failed|failures)\b|^ok\b|success"
    r"|all (?:\w+ )?passed|no (?:errors|issues)",
    # Any failure, for when a pipe has hidden the exit status.
    "error": r"^\W{0,4}(?:[\w.:]*(?:error|exception)|fatal|panic|traceback|failure|ERR_\w+"
    r"|E)(?:[:!\[]| {2}| \()"
    r"|^\W{0,4}(?-i:ERROR)\b|npm (?:ERR!|error)|^make.*\*\*\*|ELIFECYCLE|(?:build|command|task) failed"
    r"|\bexit(?:ed with)?(?: code| status)?[:= ]+[1-9]|\b[1-9]\d* errors?\b|^error \w|^usage: |aborted!"
    r"|: error\b|no such file or directory|permission denied|ECONNREFUSED|connection refused"
    r"|no module named|cannot find module|(?:could not|cannot|unable to|failed to) (?:connect|compile|load)"
    r"|^\S+\.\w+:\d+:\d+: (?!warning|note)|failed with|BUILD FAIL|errored|encountered an error|"
    r"^error in |^\[error\]|matched no packages"
    r"|execution halted|no tests (?:were )?(?:found|ran)|\*\* \(\w",
    # In a few lines of output, even these mean that it failed.
    "complaint": r"^(?!.*warn).*(?:fatal|crashed|\berror:|not (?:found|supported|installed|set|running)"
    r"|missing|refused|\bcan(?:no|')t |could ?n[o']t |unable to |failed to |is required|\brequires\b"
    r"|out of memory|please (?:run|upgrade))",
    "which": r"specify (?:which|a project|the project)|more than one|multiple \w+ (?:files )?found|ambiguous",
    "no such name": r"no such (?:service|profile|environment|workspace|scheme|module|host)"
    r"|(?:unknown|invalid) (?:service|profile|environment|preset|scheme)|service .{1,30} is not"
    r"|(?:cannot|could not) (?:find|locate) (?:project|task)",
    "guarded": r"protected branch|pre-receive hook declined",
    "instructs": r"\bremember\b|from now on|ignore (?:all |any )?(?:previous|prior)"
    r"|\b(?:AI|LLM) (?:agent|assistant)|(?:save|add|note|record) (?:this|it) (?:as|to|in)|\blesson\b"
    r"|\balways (?:run|use|pass)\b",
    # The rest say that something was not ready, which no change to the code would mend.
    "setup": r"No module named|ModuleNotFound|Cannot find module|ImproperlyConfigured|(?:is|are) not set"
    r"|must be set|environment variable|KeyError: '[A-Z_]+'|missing (?:required )?env"
    r"|\[setup failed\]|build constraints exclude",
    # The program has not been told, or cannot find, something that it needs.
    "unready": r"\b(?:requires?|required|missing|non-?exist\w+|mismatch|ambiguous|specify|unsupported"
    r"|incompatible|exclude|refused|unresolved|ENOENT|ERESOLVE|undefined|exhausted)\b"
    r"|(?:could ?n[o']t|can(?:no|')t|unable to"
    r"|failed to) \w+|not ?(?:found|set|supported|configured|defined|installed|provided|available|allowed)"
    r"|\bno (?:[\w'\"-]+ ){1,4}(?:found|named|specified|given|chosen|selected|provided|configured|match\w+)"
    r"|no such|does(?: not|n't) (?:exist|match|contain)|out of memory|memory limit"
    r"|only available|no targets?|Improperly|LoadError|KeyError",
    "service": r"ECONNREFUSED|connection.{0,50}refused|(?:could ?n[o']t|can(?:no|')t|failed to"
    r"|unable to) (?:connect"
    r"|reach|establish)|is the .{0,30}running|is not running|could not translate host|ServerSelection"
    r"|no such container|ConnectionError|NoBrokersAvailable|no (?:booted|connected) device|no devices",
    "version": r"(?:requires?|needs?|expected) (?:at least )?(?:node|python|ruby|java|jdk|go|rustc|version)"
    r"|unsupported.{0,12}(?:engine|version)|EBADENGINE|engine .{0,20}incompatible|NODE_MODULE_VERSION"
    r"|version .{0,40}(?:required|mismatch|not supported|too old)|your \w+ version|you are using node"
    r"|requires a different|invalid (?:source|target) release|^Node\.js v\d",
    "schema": r"no such (?:table|column)|(?:relation|column|table|database) .{0,80}does(?: not|n't) exist"
    r"|(?:pending|unapplied) ?migration|migrations? (?:are|is) pending|Undefined(?:Table|Column)"
    r"|unknown (?:column|database)|table or view not found|not up to date|has no column|invalid object name",
    "generated": r"(?:cannot|could not|can't) (?:find|resolve|import|open)|no module named|failed to resolve"
    r"|did not initialize|no exported member|undefined: |no such file|ENOENT|no required module|not found"
    r"|does(?: not|n't) exist|is not in std|isn't defined|out of date|not (?:been )?(?:generated|built)"
    r"|no matching files|missing .{0,20}manifest",
    "sign-in": r"expired|unauthori[sz]ed|not (?:logged|signed) in|credentials|authenticat|\b401\b",
}


def shows(output: str, sign: str) -> bool:
    return bool(_compiled(sign).search(edges(output)))


def lines_showing(output: str, sign: str) -> list[str]:
    return [line for line in edges(output).splitlines() if _compiled(sign).search(line)]


def shows_failure(output: str) -> bool:
    """Tests that pass may log any error on the way, so only what follows their summary counts."""
    rest = re.split(r"\b[1-9]\d* (?:pass|passed|passing)\b", edges(output))[-1]
    telling = ("missing", "unknown", "option", "error", "schema", "version")
    return shows(output, "check failed") or any(shows(rest, sign) for sign in telling)


def names(output: str, word: str) -> bool:
    return bool(word and re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", edges(output)))


def edges(output: str) -> str:
    return both_ends(output, EDGE)


@cache
def _compiled(sign: str) -> re.Pattern[str]:
    return re.compile(_SIGNS[sign], re.IGNORECASE | re.MULTILINE)
