"""Several runs of one procedure as its steps: each in its place, with placeholders for what varied."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import takewhile

from core.text.overlap import jaccard
from skills.learning.steps import Step, is_everyday, without_retries

# Of a longer run, only the end is compared.
MOST_STEPS = 80
# One odd run in four does not take a step out of the procedure.
NEARLY_ALL = 0.75

_VERSION = re.compile(r"\d+(?:\.\d+){1,3}")
_CLEARS_AWAY = re.compile(r"git (?:branch -d|worktree remove) .*<")
Words = tuple[str, ...]


def merged(runs: Sequence[Sequence[Step]]) -> list[Step]:
    """A step out of the ordinary counts when most runs have it, and an everyday one when nearly all do."""
    runs = [run[-MOST_STEPS:] for run in runs]
    tables = [[_paired(guide, run) for run in runs] for guide in runs]
    # The run that agrees most with the others gives the order.
    guide, pairings = max(zip(runs, tables, strict=True), key=lambda each: sum(map(len, each[1])))
    names = _Placeholders()
    steps = []
    for at, step in enumerate(guide):
        versions = [pairing[at] for pairing in pairings if at in pairing]
        share = len(versions) / len(runs)
        if share <= 0.5 or (share < NEARLY_ALL and is_everyday(step.signature)):
            continue
        # Where most runs agree on the form of a step, one that was typed otherwise is left out.
        size, times = Counter(len(each.words) for each in versions).most_common(1)[0]
        if 2 * times > len(versions) and not _takes_files(list(step.words)):
            versions = [each for each in versions if len(each.words) == size]
        words = names.generalised(versions[0].words, [each.words for each in versions])
        # The runs used the program for different things.
        if not (is_everyday(step.signature) and any(word.startswith("<arguments") for word in words)):
            steps.append(
                Step(step.signature, words, Counter(each.folder for each in versions).most_common(1)[0][0])
            )
    return without_retries(_without_the_last_task(steps))


def _without_the_last_task(steps: list[Step]) -> list[Step]:
    """Clearing a merged branch away before the procedure begins is the end of the task before."""
    opening = list(takewhile(lambda step: is_everyday(step.signature), steps))
    return [each for each in opening if not _CLEARS_AWAY.match(each.text)] + steps[len(opening) :]


def _paired(guide: Sequence[Step], run: Sequence[Step]) -> dict[int, Step]:
    """By place in the guide, the run's version of that step. Likeness tells two uses of a program apart."""
    best = [[0.0] * (len(run) + 1) for _ in range(len(guide) + 1)]
    for i, ours in enumerate(guide):
        for j, theirs in enumerate(run):
            together = (
                best[i][j] + 1 + jaccard({*ours.words}, {*theirs.words})
                if ours.signature == theirs.signature
                else 0
            )
            best[i + 1][j + 1] = max(together, best[i][j + 1], best[i + 1][j])
    pairs: dict[int, int] = {}
    i, j = len(guide), len(run)
    while i and j:
        if best[i][j] == best[i][j - 1]:
            j -= 1
        elif best[i][j] == best[i - 1][j]:
            i -= 1
        else:
            i, j = i - 1, j - 1
            pairs[i] = j
    # A step that was taken at another point is still a step, if there is no doubt which it is.
    counts = Counter(step.signature for step in guide)
    spare = {step.signature: j for j, step in enumerate(run) if j not in pairs.values()}
    moved = {
        i: spare[s.signature]
        for i, s in enumerate(guide)
        if counts[s.signature] == 1 and s.signature in spare
    }
    return {i: run[j] for i, j in (moved | pairs).items()}


class _Placeholders:
    """The same values get the same name in every step, and other values another."""

    def __init__(self) -> None:
        self._names: dict[Words, str] = {}

    def generalised(self, guide: Words, versions: list[Words]) -> Words:
        matches = [_matched(guide, each) for each in versions]
        fixed = [at for at in range(len(guide)) if all(at in each for each in matches)]
        words: list[str] = []
        for last, at in zip([-1, *fixed], [*fixed, len(guide)], strict=True):
            gaps = [
                version[match.get(last, -1) + 1 : match.get(at, len(version))]
                for version, match in zip(versions, matches, strict=True)
            ]
            words += [*self._filling(gaps, words), *guide[at : at + 1]]
        return tuple(words)

    def _filling(self, gaps: list[Words], before: list[str]) -> list[str]:
        """What stands between two words that every run has."""
        if not any(gaps):
            return []
        if len({len(gap) for gap in gaps}) == 1 and not _takes_files(before):
            return [self._word(column, before) for column in zip(*gaps, strict=True)]
        usual, times = Counter(gaps).most_common(1)[0]
        # A flag that one run added, or left out, is not something to ask for each time.
        if 2 * times > len(gaps) and (not usual or not all(gaps)):
            return list(usual)
        return [self._named("files" if _takes_files(before) else "arguments", tuple(map(" ".join, gaps)))]

    def _word(self, column: Words, before: list[str]) -> str:
        if len(set(column)) == 1:
            return column[0]
        if len(around := {tuple(_VERSION.split(word)) for word in column}) == 1:
            numbers = zip(*map(_VERSION.findall, column), strict=True)
            filled = (each[0] if len(set(each)) == 1 else self._named("version", each) for each in numbers)
            return "".join(part + next(filled, "") for part in around.pop())
        start = re.sub(r"[^/=:'\" _.-]*$", "", posixpath.commonprefix(list(column)))
        rest = [word[len(start) :] for word in column]
        end = re.sub(r"^[^/=:'\" _.-]*", "", posixpath.commonprefix([each[::-1] for each in rest])[::-1])
        values = tuple(each[: len(each) - len(end)] for each in rest)
        if column[0][0] in "'\"" and values not in self._names:
            return "'<text>'"
        label = re.fullmatch(r"--([a-z-]+)=?|([\w.]+)=", start or "".join(before[-1:]))
        kind = (label[1] or label[2]).lower() if label else "number" if "".join(values).isdigit() else "value"
        return start + self._named(kind, values) + end

    def _named(self, kind: str, values: Words) -> str:
        # A step that only some runs have holds only some of the values.
        for known, name in self._names.items():
            if known == values or (len(known) != len(values) and len({*known} & {*values}) > 1):
                return name
        taken = sum(
            bool(re.fullmatch(rf"<{re.escape(kind)}(?:-\d+)?>", name)) for name in self._names.values()
        )
        self._names[values] = f"<{kind}-{taken + 1}>" if taken else f"<{kind}>"
        return self._names[values]


def _matched(guide: Words, version: Words) -> dict[int, int]:
    blocks = SequenceMatcher(None, guide, version, autojunk=False).get_matching_blocks()
    return {i + step: j + step for i, j, size in blocks for step in range(size)}


def _takes_files(before: list[str]) -> bool:
    return "add" in before and "git" in before
