"""Carrying over the lessons that stopped the agent before a rule was written beside them."""

from contextlib import suppress

from core import events
from core.errors import Unavailable
from lessons.book import Lesson, marked
from lessons.models import Consent
from lessons.stopping import consent
from memory.models import By
from memory.store import changes, places, reading
from memory.store.operations import replacing


def spell_out_rules(hurry: bool) -> None:
    """A file that is out of reach keeps its turn. A lesson that names nothing to stop is left to say so."""
    for waiting in Consent.objects.filter(rule=consent.EVERY_RULE):
        with suppress(Unavailable):
            key = places.key_in(waiting.project, places.LESSONS)
            lessons = [each for each in map(Lesson, reading.read_strictly(key).entries) if each.stops]
            operations = [replacing(each.entry, marked(each.text, each.stop_rule)) for each in lessons]
            summary = f"Wrote out what each lesson stops in {places.label(key)}"
            changes.apply(operations, by=By.FILER, summary=summary)
            for lesson in lessons:
                consent.give(key, lesson.stop_rule)
            waiting.delete()
            events.publish("consents")
