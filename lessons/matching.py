"""Which lessons apply in a project, and which of them a tool call meets."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache

from core.state import held
from core.text.shell import LONGEST_LINE, only_asks
from lessons.book import Lesson, documents_for, lessons_for
from lessons.calls import Call
from lessons.patterns import ANY_PROGRAM, Pattern, any_matches, is_editor, is_file, is_shell, is_tool
from lessons.programs import names_of
from lessons.rules import Rule
from lessons.stopping import consent
from lessons.stopping.stop_rule import Verdict, is_narrower_than_its_tool
from memory.models import Project, Scope
from memory.projects import all_projects


@dataclass(frozen=True)
class Match:
    lesson: Lesson
    # What its stop rule says of the call, whether or not that is switched on.
    verdict: Verdict

    @property
    def is_mistake(self) -> bool:
        """The call is what the lesson forbids, rather than only what it is about."""
        return self.verdict == "deny"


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
            # A suggested rule names the same programs as the words do, and need not be built for this.
            stopped = lesson.stop_rule.patterns if lesson.is_marked else lesson.rule.avoid
            for program in {pattern.program for pattern in (*stopped, *watched(lesson))}:
                index[program].append(lesson)
        return dict(index)

    @cached_property
    def _others(self) -> list[Lesson]:
        def goes_by_file_or_tool(lesson: Lesson) -> bool:
            if not lesson.is_marked:
                return bool(lesson.rule.keep)
            rule = lesson.stop_rule
            return bool(rule.deny_edits or rule.pause_edits or rule.deny_tools or rule.pause_tools)

        return [
            each for each in self.lessons if each.tool or each.rule.watch_files or goes_by_file_or_tool(each)
        ]

    @cached_property
    def _by_step(self) -> dict[str, list[Lesson]]:
        index = defaultdict(list)
        for lesson in self.lessons:
            steps = lesson.stop_rule.steps if lesson.is_marked else lesson.rule.steps
            for program in {step.program for step in steps}:
                index[program].append(lesson)
        return dict(index)

    def followed_by(self, call: Call) -> list[Lesson]:
        """The lessons whose step this call takes."""
        return [
            lesson
            for command in call.commands
            for form in command.forms
            for lesson in self._by_step.get(form[0].rpartition("/")[2], ())
            if lesson.stop_rule.is_lifted_by(command)
        ]

    def may_meet(self, line: str) -> bool:
        """Most command lines hold no word that a lesson names, and need not be parsed."""
        words = re.split(r"[\s;&|()<>`/]+", re.sub(r"""\\\n|\$?['"]|\\""", "", line[:LONGEST_LINE]))
        names = (name for word in (ANY_PROGRAM, *words) for name in names_of(word))
        return bool(self._others) or any(name in self._by_program or name in self._by_step for name in names)

    def matches(self, call: Call) -> list[Match]:
        forms = (form for command in call.commands for form in command.forms)
        programs = {name for form in forms for name in names_of(form[0].rpartition("/")[2])}
        named = (each for name in sorted({ANY_PROGRAM, *programs}) for each in self._by_program.get(name, ()))
        found = (Match(each, each.stop_rule.verdict(call)) for each in dict.fromkeys([*named, *self._others]))
        return [each for each in found if each.verdict != "allow" or _comes_up(each.lesson, call)]


def _comes_up(lesson: Lesson, call: Call) -> bool:
    rule, tool = lesson.rule, lesson.tool
    return (
        any(any_matches(watched(lesson), command) for command in call.commands if not only_asks(command))
        or any(is_file(named, path) for named in rule.watch_files for path in call.written)
        or bool(tool and is_tool(tool, call.tool) and not is_narrower_than_its_tool(rule, tool))
    )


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
    rule = lesson.rule
    named = rule.watch + (() if rule.avoid else rule.about)
    if not lesson.tool or is_shell(lesson.tool) or is_editor(lesson.tool):
        return named
    return (*named, Pattern(tuple(lesson.tool.lower().split())))


def guide_for(project: Project | None) -> Guide:
    """Looks at the files every time, so that an outside edit counts from the next call."""
    contents = tuple(each.content for each in documents_for(project))
    # A `## Project: NAME` heading means another project once names change.
    return _guide(project, contents, tuple(each.name for each in all_projects()), consent.given())


@held
@lru_cache(maxsize=32)
def _guide(project: Project | None, _contents: object, _names: object, _consents: object) -> Guide:
    return Guide(lessons_for(project))


def read_ahead(hurry: bool) -> None:
    """Reading hundreds of lessons for the first time would take longer than a hook may."""
    for project in (None, *all_projects()):
        for lesson in guide_for(project).lessons:
            # A rule that the person has typed is agreed to now, before they commit it.
            _ = lesson.stops, lesson.rule
