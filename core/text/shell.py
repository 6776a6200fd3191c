"""A shell command line as the simple commands that it runs, parsed by tree-sitter's Bash grammar."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from core.text.words import word_set

# A call is judged by its start: what follows is a script or a file's content.
LONGEST_LINE = 8000
# How many times `bash -c` may stand inside `bash -c`.
DEEPEST_SCRIPT = 5

_BASH = Language(tree_sitter_bash.language())
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_SHELLS = word_set("bash sh zsh dash ksh fish pwsh powershell")
_SCRIPT_FOLLOWS = re.compile(r"-[a-z]*c[a-z]*|-Command")
_SIMPLE = {"command", "declaration_command", "unset_command", "test_command"}
_SUBSTITUTIONS = {"command_substitution", "process_substitution"}
# They set the scene for a command without being part of it.
_PREFIX = re.compile(r"(?:env(?: -[uC] \S+| -\S*)*|time(?: -p)?|builtin)(?: \w+=\S*)* (?=\S)")
# Programs that run the command which follows them, each with its options that take a value.
_RUNNERS = {
    "sudo|doas": "-[ugC]",
    r"nohup|exec|command(?! -[vV])|stdbuf|corepack|xvfb-run|caffeinate|time|cross-env|rtk(?: proxy)?": "",
    "env": "-[uC]",
    "nice|watch": "-n",
    "xargs": "-[nIPLd]",
    r"g?timeout(?: -[sk] \S+| -\S+)* \S+": "",
    r"npx|bunx|uvx|(?:bundle|pnpm|npm|yarn) exec|(?:pnpm|yarn) dlx": "-p|--package|--from|--with",
    "(?:uv|poetry|pipenv|pdm|hatch|pipx|conda) run": "-[np]|--(?:with|python|project|extra|group|package)",
    r"(?:mise (?:exec|x)|dotenv)(?: \S+)*? --": "",
    "(?:pnpm|yarn)(?= (?:prisma|tsc|jest|vitest|eslint|prettier|playwright)\\b)": "",
    r"python[\d.]* -m": "",
    "(?:ba|z)?sh(?= [^-])": "",
}
_RUNNER = re.compile(
    "(?:{})(?: \\w+=\\S*)* (?=\\S)".format(
        "|".join(rf"(?:{names})(?: (?:{valued or '(?!)'}) \S+| -\S+)*+" for names, valued in _RUNNERS.items())
    )
)
# They only look, and their failure is an answer: no such file, no match.
LOOKING = word_set("""
    ls cat head tail grep rg ag egrep find fd which type whereis command test [ [[ stat file wc diff cmp pwd
    tree echo printf printenv env sort uniq cut tr nl less more du df ps pgrep lsof true false sleep date tee
    awk jq whoami id uname cd pushd popd export set basename dirname realpath
""")
_GIT_LOOKING = {"status", "diff", "log", "show", "ls-files", "rev-parse", "grep", "blame", "remote"}
_ASKING = {"--help", "--version", "-V", "help", "--dry-run", "--list", "--collect-only"}


@dataclass(frozen=True)
class Redirection:
    # `>`, `>>`, `&>`, `<` and so on, without a descriptor. Joining two descriptors, as `2>&1` does, is none.
    operator: str
    target: str

    @property
    def overwrites(self) -> bool:
        return self.writes and ">>" not in self.operator

    @property
    def writes(self) -> bool:
        return ">" in self.operator and not self.target.startswith("/dev/")


@dataclass(frozen=True)
class Command:
    """Two are equal when they run the same words in the same setting, however their lines are written."""

    words: tuple[str, ...]
    # NAME=value, set in front of it or exported earlier in the line.
    environment: tuple[str, ...] = ()
    folder: str = "."
    # Its own variables and its words as they were typed, quotes and all.
    typed: tuple[str, ...] = field(default=(), compare=False)
    redirections: tuple[Redirection, ...] = field(default=(), compare=False)
    # The text of its here-document.
    input: str = field(default="", compare=False)
    # The line can succeed although this fails: a pipe, `;`, `&` or `||` follows it.
    status_hidden: bool = field(default=False, compare=False)
    # It reads what the command before it prints.
    piped: bool = field(default=False, compare=False)
    # It stands in `$(…)`, and runs before the command that holds it.
    substituted: bool = field(default=False, compare=False)
    # Its folder and variables are not left to the next line.
    in_subshell: bool = field(default=False, compare=False)

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2]

    @cached_property
    def forms(self) -> list[tuple[str, ...]]:
        """Itself, then what it runs: `sudo python -m pip` is also `python -m pip` and `pip`."""
        forms = [self.words]
        while length := _opening(_RUNNER, forms[-1]) or _before_exec(forms[-1]):
            if not forms[-1][length].strip():
                break
            forms.append(forms[-1][length:])
        return forms

    def __str__(self) -> str:
        return shlex.join(self.words)


@dataclass
class _Shell:
    """What one command leaves to the next. A subshell works on a copy."""

    folder: str
    exported: tuple[str, ...] = ()
    is_copy: bool = False

    def run(self, words: tuple[str, ...]) -> None:
        if words[0] == "export":
            self.exported += tuple(filter(ASSIGNMENT.match, words[1:]))
        elif words[0] in ("cd", "pushd") and words[1:]:
            start = "" if words[-1][:1] == "~" else self.folder
            self.folder = posixpath.normpath(posixpath.join(start, words[-1]))


@dataclass(frozen=True)
class _Place:
    """What the syntax around a command says of it."""

    shell: _Shell
    redirects: tuple[Node, ...] = ()
    status_hidden: bool = False
    piped: bool = False
    substituted: bool = False
    depth: int = 0


def commands_in(line: str, folder: str = ".") -> list[Command]:
    """In the order in which they run, those in substitutions, `bash -c` and `eval` included.

    `cd` is among them, and has moved the folder of itself and of those after it. A bare redirection is
    the command `:`. Of a line with a syntax error, what can be read is given.
    """
    return list(_commands(line, _Place(_Shell(folder))))


def is_well_formed(line: str) -> bool:
    """Whether `commands_in` has seen all of it."""
    return len(line) <= LONGEST_LINE and not _parsed(line).has_error


def only_looks(command: Command) -> bool:
    program, *words = command.forms[-1]
    program = program.rpartition("/")[2]
    if program == "git" and _GIT_LOOKING.intersection(words[2:3] if words[:1] == ["-C"] else words[:1]):
        return True
    return program in LOOKING or (program == "sed" and "-n" in words) or only_asks(command)


def only_asks(command: Command) -> bool:
    """For help or a version."""
    words = command.words
    return not _ASKING.isdisjoint(words) or words[1:] == ("-v",) or words[-1] == "-h"


def _parsed(line: str) -> Node:
    return Parser(_BASH).parse(line[:LONGEST_LINE].encode(errors="replace")).root_node


def _commands(line: str, outer: _Place) -> Iterator[Command]:
    # A stack of our own, since a long chain of `&&` is nested deeper than Python recurses.
    waiting = [(_parsed(line), outer, False)]
    while waiting:
        node, place, is_ready = waiting.pop()
        if is_ready:
            yield from _simple(node, place)
            continue
        if node.type in _SIMPLE or (node.type == "redirected_statement" and not _body(node)):
            waiting.append((node, place, True))
        waiting += [(child, inner, False) for child, inner in _parts(node, place)][::-1]


def _parts(node: Node, place: _Place) -> Iterator[tuple[Node, _Place]]:
    if node.type in _SUBSTITUTIONS:
        place = _Place(
            replace(place.shell, is_copy=True), status_hidden=True, substituted=True, depth=place.depth
        )
    elif node.type == "subshell":
        place = replace(place, shell=replace(place.shell, is_copy=True))
    parts = [child for child in node.children if child.type != "comment"]
    if node.type == "redirected_statement":
        redirects = tuple(part for part in parts if part.type.endswith("_redirect"))
        for part in parts:
            is_body = part not in redirects
            yield part, replace(place, redirects=place.redirects + redirects) if is_body else place
    else:
        yield from _in_sequence(node, parts, place)


def _in_sequence(node: Node, parts: list[Node], place: _Place) -> Iterator[tuple[Node, _Place]]:
    """Each part, with what the operators on either side of it say."""
    last = next((part for part in reversed(parts) if part.is_named), None)
    is_chain = node.type in ("list", "pipeline")
    for before, part, after in zip([None, *parts], parts, [*parts[1:], None], strict=False):
        if part.child_count:
            joint = after.type if after else ""
            yield (
                part,
                replace(
                    place,
                    # The grammar hangs the redirections of a chain's last command on the whole chain.
                    redirects=() if is_chain and part != last else place.redirects,
                    status_hidden=place.status_hidden or joint == "&" or (part != last and joint != "&&"),
                    piped=place.piped or (before is not None and before.type in ("|", "|&")),
                ),
            )


def _simple(node: Node, place: _Place) -> Iterator[Command]:
    shell = place.shell
    redirects = [*(part for part in node.children if part.type.endswith("_redirect")), *place.redirects]
    parts = _word_nodes(node, redirects)
    words, environment = tuple(map(_value, parts)) or (":",), shell.exported
    while words and (length := bool(ASSIGNMENT.match(words[0])) or _opening(_PREFIX, words)):
        environment += tuple(filter(ASSIGNMENT.match, words[:length]))
        words = words[length:]
    if not words or not words[0].strip():
        return
    shell.run(words)
    command = Command(
        words,
        environment,
        shell.folder,
        typed=tuple(map(_text, parts)),
        redirections=tuple(filter(None, map(_redirection, redirects))),
        input=_here_document(redirects) or "",
        status_hidden=place.status_hidden,
        piped=place.piped,
        substituted=place.substituted,
        in_subshell=shell.is_copy,
    )
    script = _script(command.forms[-1], redirects) if place.depth < DEEPEST_SCRIPT else None
    # `sudo sh -c …` is a use of sudo as well.
    if script is None or len(command.forms) > 1:
        yield command
    if script is not None:
        files = tuple(each for each in redirects if each.type == "file_redirect")
        inner = replace(place, shell=_Shell(shell.folder, environment, is_copy=True), redirects=files)
        yield from _commands(script, replace(inner, depth=place.depth + 1))


def _word_nodes(node: Node, redirects: list[Node]) -> list[Node]:
    parts = [part for part in node.children if not part.type.endswith("_redirect")]
    # In `git >log push`, the grammar takes `push` for a second file.
    parts += [word for each in redirects for word in each.children_by_field_name("destination")[1:]]
    parts += [word for each in redirects for word in each.children_by_field_name("argument")]
    return [part for part in parts if part.type != "comment" and part.end_byte > part.start_byte]


def _script(words: tuple[str, ...], redirects: list[Node]) -> str | None:
    """The shell code that the command is handed to run."""
    if words[0] == "eval":
        # What another command prints, as in `eval "$(opam env)"`, cannot be read.
        return None if re.fullmatch(r"\$\([^()]*\)|`[^`]*`", code := " ".join(words[1:])) else code
    if words[0].rpartition("/")[2] not in _SHELLS:
        return None
    for at, word in enumerate(words):
        if at and _SCRIPT_FOLLOWS.fullmatch(word):
            return next((each for each in words[at + 1 :] if not each.startswith("-")), None)
    return _here_document(redirects)


def _here_document(redirects: list[Node]) -> str | None:
    documents = (part for each in redirects for part in each.children if part.type == "heredoc_body")
    return next(map(_text, documents), None)


def _redirection(node: Node) -> Redirection | None:
    target = node.child_by_field_name("destination")
    operator = next((part.type for part in node.children if not part.is_named), "")
    if target is None or (operator.endswith("&") and target.type == "number"):
        return None
    return Redirection(operator, _value(target))


def _value(node: Node) -> str:
    """The word without its quoting. Variables and substitutions stay as they were typed."""
    text = _text(node)
    match node.type:
        case "command_name" | "concatenation" | "variable_assignment":
            return "".join(map(_value, node.children))
        case "raw_string":
            return text[1:-1]
        case "ansi_c_string":
            return text[2:-1]
        case "string":
            return re.sub(r'\\(["\\$`])|\\\n', r"\1", text[1:].removesuffix('"'))
        case "word":
            return re.sub(r"\\(.)", r"\1", text)
    return text


def _opening(pattern: re.Pattern[str], words: tuple[str, ...]) -> int:
    """How many of the first words the pattern covers."""
    head = [words[0].rpartition("/")[2], *(re.sub(r"\s", "_", word) or "_" for word in words[1:16])]
    found = pattern.match(" ".join(head))
    return found[0].count(" ") if found and " " not in head[0] else 0


def _before_exec(words: tuple[str, ...]) -> int:
    """Where the command starts that `find` is to run."""
    starts = (at + 1 for at, word in enumerate(words[:-1]) if word in ("-exec", "-execdir"))
    return next(starts, 0) if words[0] == "find" else 0


def _body(node: Node) -> Node | None:
    return node.child_by_field_name("body")


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
