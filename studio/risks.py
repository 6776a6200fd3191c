"""What an edit or a shell command may do, judged by its words.

Only commands on a short list count as reading. What a script does inside cannot be seen.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import PurePosixPath
from typing import Literal

from core.text.words import either


@dataclass(frozen=True)
class Action:
    kind: Literal["edit", "command"]
    # The file's path inside the project, or the command line.
    target: str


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
    git\b.* (?:--hard|-D), git checkout\b.* (?:--|\.|-f),
    push\b.* (?:-f|-d|--force\S*|--delete|--mirror|[+:]\S+), (?:terraform|tofu|pulumi)\b.* destroy,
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
_GUARDED = re.compile(r"\.(?:git|github|claude|codex|husky|mcp\.json|env.*)", re.IGNORECASE)
LONGEST_JUDGED = 2000


def risks_of(action: Action) -> set[Risk]:
    if action.kind == "edit":
        guarded = any(_GUARDED.fullmatch(part) for part in PurePosixPath(action.target).parts)
        return {Risk.DESTROYS if guarded else Risk.EDITS}
    plain = re.sub(r"""\\\n|["'\\]|\d?>&\d|\d?> ?/dev/null\b""", "", action.target)
    commands = [" ".join(each.split()) for each in re.split(r"[;&|\n]", plain) if each.strip()]
    return {risk for command in commands for risk in _command_risks(command)} or {Risk.RUNS}


def _command_risks(command: str) -> set[Risk]:
    if len(command) > LONGEST_JUDGED:
        return set(Risk)
    plain = not _MORE_THAN_READING.search(command)
    if plain and _READS.match(command):
        return {Risk.READS}
    risks = {Risk.DESTROYS} if _DESTROYS.search(command) else set()
    if _PUBLISHES.search(command):
        risks.add(Risk.PUBLISHES)
    # Leave to publish is no leave to run whatever mentions it.
    return risks if plain and _PUBLISHES.match(command) else risks | {Risk.RUNS}
