"""What `doctor` and the dashboard's banner say of the model. Neither calls it."""

from collections.abc import Iterator, Mapping

from core.errors import NaseemError
from core.health import Finding
from core.llm import setup, spend

MEANWHILE = "Notes are kept, and filed by local judgement meanwhile."


def model(_environment: Mapping[str, str]) -> Iterator[Finding]:
    if not setup.configured():
        yield Finding("model", True, "None is set, so none is called. Filing uses local judgement.")
        return
    try:
        chosen, used = setup.required(), spend.today()
        spend.check_cap(used)
    except NaseemError as error:
        yield Finding("model", False, str(error), MEANWHILE)
        return
    if failed := spend.last_failure(chosen):
        yield Finding("model", False, f"The last model call failed. {failed.failure}", MEANWHILE)
    else:
        yield Finding("model", True, f"{chosen} at {chosen.host}. Today: {used}.")
