"""Which lessons apply in a project, and which of them a tool call meets."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from core.text.shell import Command
from lessons.book import Lesson, lessons_for, without_stop_mark
from lessons.patterns import ANY_PROGRAM, Pattern, any_matches, is_editor, is_file, is_shell, is_tool
from lessons.programs import names_of
from lessons.rules import Rule, rule_of
from memory.models import Project, Scope
from memory.projects import all_projects
from memory.store import places, reading


@dataclass(frozen=True)
class Meeting:
    lesson: Lesson
    # The call is what the lesson forbids, rather than only what it is about.
    is_mistake: bool


class Guide:
    """The lessons of one place, indexed so that a call that meets none costs a few look-ups."""

    def __init__(self, lessons: list[Lesson]) -> None:
        general = [lesson for lesson in lessons if lesson.scope == Scope.GENERAL]
        own = [lesson for lesson in lessons if lesson.scope == Scope.PROJECT]
        # A project's own lesson sets a general one aside where they disagree.
        self.lessons = _unopposed(general, own) + own if general and own else lessons

    @cached_property
    def by_id(self) -> dict[str, Lesson]:
        return {lesson.entry.id: lesson for lesson in self.lessons}

    @cached_property
    def _by_program(self) -> dict[str, list[Lesson]]:
        index = defaultdict(list)
        for lesson in self.lessons:
            for program in {pattern.program for pattern in (*lesson.rule.avoid, *watched(lesson))}:
                index[program].append(lesson)
        return dict(index)

    @cached_property
    def _others(self) -> list[Lesson]:
        return [each for each in self.lessons if each.tool or each.rule.keep or each.rule.watch_files]

    def meetings(self, tool: str, commands: list[Command], paths: Iterable[str] = ()) -> list[Meeting]:
        found: dict[Lesson, bool] = {}
        for command in commands:
            programs = {name for form in command.forms for name in names_of(form[0].rpartition("/")[2])}
            for program in sorted({ANY_PROGRAM, *programs}):
                for lesson in self._by_program.get(program, ()):
                    if lesson.rule.forbids(command):
                        found[lesson] = True
                    elif any_matches(watched(lesson), command):
                        found.setdefault(lesson, False)
        for lesson in self._others:
            if any(is_file(named, path) for path in paths for named in lesson.rule.keep):
                found[lesson] = True
            elif any(is_file(named, path) for path in paths for named in lesson.rule.watch_files) or (
                lesson.tool and is_tool(lesson.tool, tool) and not _is_narrower_than_its_tool(lesson)
            ):
                found.setdefault(lesson, False)
        return [Meeting(lesson, is_mistake) for lesson, is_mistake in found.items()]


def _unopposed(lessons: list[Lesson], by: list[Lesson]) -> list[Lesson]:
    def subjects(rule: Rule) -> set[str]:
        return {names_of(pattern.program)[-1] for pattern in (*rule.avoid, *rule.prefer)}

    rules = defaultdict(set)
    for rule in (lesson.rule for lesson in by):
        for subject in subjects(rule):
            rules[subject].add(rule)
    return [
        lesson
        for lesson in lessons
        if not any(rule.opposes(lesson.rule) for each in subjects(lesson.rule) for rule in rules[each])
    ]


def watched(lesson: Lesson) -> tuple[Pattern, ...]:
    """The commands that bring it up. Its tool may be a program, such as `git`."""
    if not lesson.tool or is_shell(lesson.tool) or is_editor(lesson.tool):
        return lesson.rule.watch
    return (*lesson.rule.watch, Pattern(tuple(lesson.tool.lower().split())))


def _is_narrower_than_its_tool(lesson: Lesson) -> bool:
    """A lesson for Bash about npm has nothing to say to `ls`."""
    rule = lesson.rule
    if is_shell(lesson.tool):
        return bool(rule.avoid or rule.watch)
    return is_editor(lesson.tool) and bool(rule.keep or rule.watch_files)


def guide_for(project: Project | None) -> Guide:
    """Looks at the files every time, so that an outside edit counts from the next call."""
    keys = dict.fromkeys([places.LESSONS, places.key_in(project, places.LESSONS)])
    contents = tuple(reading.read(key, project).content for key in keys)
    # A `## Project: NAME` heading means another project once names change.
    return _guide(project, contents, tuple(each.name for each in all_projects()))


@lru_cache(maxsize=32)
def _guide(project: Project | None, _contents: object, _names: object) -> Guide:
    return Guide(lessons_for(project))


def read_ahead(hurry: bool) -> None:
    """Reading hundreds of lessons for the first time would take longer than a hook may."""
    for project in (None, *all_projects()):
        for entry in reading.read(places.key_in(project, places.LESSONS), project).entries:
            rule_of(without_stop_mark(entry.text))
