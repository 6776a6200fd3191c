"""What an edit or a shell command may do, judged by its words and by the files that it would replace.

Only commands on a short list count as reading. What a script does inside cannot be seen.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Literal

from agents.catalog import kinds
from core.text.shell import Command, commands_in, is_well_formed
from core.text.words import either


@dataclass(frozen=True)
class Action:
    kind: Literal["edit", "command"]
    # The file's path inside the project, or the command line.
    target: str
    # Where a command runs.
    folder: Path = Path()


class Risk(Enum):
    READS = auto()
    EDITS = auto()
    RUNS = auto()
    DESTROYS = auto()
    PUBLISHES = auto()


def _any_of(listed: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.-]){either(listed)}(?![\w-])")


_PUBLISHES = _any_of(r"""
    (?:git|hg|jj|docker|podman|helm|gem|nuget)\b.* push, git\b.* send-email, twine\b.* upload,
    (?:npm|pnpm|yarn|bun|cargo|uv|poetry|flit|hatch|pdm|gradlew?|vsce|lerna)\b.* (?:un)?publish,
    (?:gh|glab) (?:pr|mr|issue|release|gist|repo|workflow) (?!list|view|status|diff|check|clone)\w+,
    gh api\b.* (?:-X|--method|-f|-F|--field|--raw-field|--input)\S*, semantic-release, goreleaser, vercel,
    (?:make|just|task|npm|yarn|pnpm|bun|mvn)\b.* (?:deploy|release|publish)\S*,
    (?:fly|flyctl|netlify|firebase|wrangler|gcloud|cdk|sam|serverless)\b.* deploy,
    (?:deploy|release|publish)\w*\.(?:sh|py), (?:terraform|tofu|kubectl)\b.* apply, pulumi up,
    helm (?:install|upgrade), scp, sftp, ssh, rsync\b.* \S+:\S*, aws (?:s3 (?:cp|sync|mv)|ses|sns),
    sendmail, ^mailx?, mutt, msmtp, ^https? (?:POST|PUT|PATCH|DELETE), wget\b.* --(?:post|body|method)\S*,
    curl\b.* (?:-[a-zA-Z]*[dFTX]|--(?:data|form|json|upload|request))\S*
""")
_DESTROYS = _any_of(r"""
    rm, rmdir, unlink, shred, truncate, dd, mkfs\S*, sudo, doas, chown, chmod -R, p?kill, killall, shutdown,
    reboot, find\b.* -delete, rsync\b.* --delete\S*, dropdb, (?i:drop (?:table|database|schema)),
    (?i:delete from), git\b.* (?:clean|restore|rebase|filter-\w+|stash (?:drop|clear)),
    git\b.* (?:--hard|-D|checkout-index|read-tree|update-ref|reflog (?:expire|delete)|worktree remove|prune),
    git\b.* (?:checkout|switch|branch|mv|submodule)\b.* (?:--|-[a-z]*[fBCMp]|--(?:force|discard|patch)\S*),
    git\b.* (?:reset\b.* --merge|apply\b.* (?:-R|--reverse)|(?:merge|cherry-pick|revert|am) --abort),
    unzip\b.* -[a-z]*o[a-z]*, tar (?:.* )?(?:-?[a-zA-Z]{0,3}x[a-zA-Z]{0,3}|--extract),
    push\b.* (?:-f|-d|--force\S*|--delete|--mirror|[+:]\S+), (?:terraform|tofu|pulumi)\b.* destroy,
    rimraf, (?:shutil\.)?rmtree, hg (?:revert|purge), jj (?:abandon|restore), patch\b.* (?:-R|--reverse),
    (?:kubectl|gh|gcloud)\b.* delete, docker\b.* prune, ^(?:ba|z)?sh$
""")
_READS = re.compile(
    either("""ls, pwd, cat, head, tail, wc, grep, rg, find, stat, du, diff, echo, which, true,
    git (?:status|diff|log|show|blame|ls-files|rev-parse)""")
    + r"(?: |$)"
)
# Redirection, expansion, a path that leaves the project, or an option that writes or runs something.
_MORE_THAN_READING = re.compile(
    r"[<>$`(){}~]|\.\.(?:/| |$)|(?:[ =]| -\w+)/| -(?:exec|ok|delete|fprint|fls)| --(?:out|ext|pre|hostname)"
)
# Editing these changes what later runs unasked, or touches secrets.
_GUARDED = re.compile(rf"\.(?:git|github|husky|agents|mcp\.json|env.*|{'|'.join(kinds())})", re.IGNORECASE)
# What is only known once the shell has run.
_EXPANDS = re.compile(r"[$`*?{\[]")
_COPIES = ("mv", "cp", "ln", "install", "rsync")
_OUTPUT_OPTIONS = ("-o", "-O", "--output", "--out", "--outfile")
LONGEST_JUDGED = 2000


def risks_of(action: Action) -> set[Risk]:
    if action.kind == "edit":
        return {Risk.DESTROYS if _is_guarded(action.target) else Risk.EDITS}
    if not is_well_formed(action.target):
        return set(Risk)
    risks = set()
    for command in commands_in(action.target):
        risks |= _risks_in_words(command)
        if _replaces_a_file(command, action.folder / os.path.expanduser(command.folder)):
            risks.add(Risk.DESTROYS)
    return risks or {Risk.RUNS}


def _is_guarded(path: str) -> bool:
    return any(_GUARDED.fullmatch(part) for part in PurePosixPath(path).parts)


def _risks_in_words(command: Command) -> set[Risk]:
    words = " ".join(" ".join(command.words).split())
    if len(words) > LONGEST_JUDGED:
        return set(Risk)
    is_redirected = any(each.target != "/dev/null" for each in command.redirections)
    plain = not (_MORE_THAN_READING.search(words) or is_redirected or command.environment)
    if plain and _READS.match(words):
        return {Risk.READS}
    risks = {Risk.DESTROYS} if _DESTROYS.search(words) else set()
    if _PUBLISHES.search(words):
        risks.add(Risk.PUBLISHES)
    # Leave to publish is no leave to run whatever mentions it.
    return risks if plain and _PUBLISHES.match(words) else risks | {Risk.RUNS}


def _replaces_a_file(command: Command, folder: Path) -> bool:
    """Whether it may overwrite what is there, or touches a guarded file in any way."""
    words = command.forms[-1]
    touched = [each.target for each in command.redirections if each.writes]
    if words[0] == "tee" or (words[0] in ("sed", "perl") and any(re.match(r"-\w*i|--in-", w) for w in words)):
        touched += words[1:]
    replaced = [each.target for each in command.redirections if each.overwrites]
    replaced += _overwritten(words, folder)
    # What `xargs` or `find` hands to a copy is not in its words.
    if len(command.forms) > 1 and words[0] in _COPIES and command.program in ("xargs", "find"):
        return True
    return any(map(_is_guarded, touched + replaced)) or any(
        _EXPANDS.search(f"{folder.name}/{path}") or os.path.lexists(folder / os.path.expanduser(path))
        for path in replaced
        if not path.startswith("/dev/")
    )


def _overwritten(words: tuple[str, ...], folder: Path) -> Iterator[str]:
    program, operands = words[0].rpartition("/")[2], [word for word in words[1:] if not word.startswith("-")]
    if program in _COPIES and len(operands) > 1:
        *sources, target = operands[1:] + operands[:1] if "-t" in words else operands
        if (folder / os.path.expanduser(target)).is_dir():
            yield from (f"{target}/{os.path.basename(source)}" for source in sources)
        else:
            yield target
    elif program == "tee" and not {"-a", "--append"} & set(words):
        yield from operands
    elif program == "git" and "checkout" in operands and "-b" not in words:
        # A branch's name is no file's. With `-C`, we would be looking in the wrong folder.
        names = operands[operands.index("checkout") + 1 :]
        yield from ["."] if len(names) > 1 or "-C" in words else names
    elif program in ("curl", "wget", "sort", "git"):
        yield from (path for option, path in pairwise(words) if option in _OUTPUT_OPTIONS)
        yield from (word.partition("=")[2] for word in words if word.startswith("--output="))
