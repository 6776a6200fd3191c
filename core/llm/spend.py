"""The record of model calls, and the daily cap that it enforces."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.db import transaction
from django.db.models import Count, Q, Sum

from core import config, events
from core.errors import CapReached
from core.llm.models import ModelCall
from core.llm.setup import Setup
from core.text.plurals import counted

DAYS_SHOWN = 30
_TOTALS = {
    "calls": Count("pk"),
    "total_tokens": Sum("tokens", default=0),
    "dollars": Sum("cost", default=0.0),
    "unpriced": Count("pk", filter=Q(cost=None)),
    "failed": Count("pk", filter=Q(failure__gt="")),
}


@dataclass(frozen=True)
class Spend:
    calls: int
    total_tokens: int
    dollars: float
    unpriced: int
    failed: int
    day: date | None = None
    purpose: str = ""

    @property
    def price(self) -> str:
        amount = f"${self.dollars:.4f}" if 0 < self.dollars < 0.01 else f"${self.dollars:.2f}"
        if not self.unpriced:
            return amount
        return f"at least {amount}" if self.dollars else "price unknown"

    def __str__(self) -> str:
        return f"{counted(self.calls, 'call')}, {self.total_tokens:,} tokens, {self.price}"


def today() -> Spend:
    return Spend(**ModelCall.objects.filter(day=date.today()).aggregate(**_TOTALS))


def by_day_and_purpose() -> list[Spend]:
    recent = ModelCall.objects.filter(day__gt=date.today() - timedelta(days=DAYS_SHOWN))
    groups = recent.values("day", "purpose").annotate(**_TOTALS).order_by("-day", "purpose")
    return [Spend(**group) for group in groups]


def check_cap(used: Spend) -> None:
    caps = config.settings()
    if used.calls >= caps.model_daily_calls or used.dollars >= caps.model_daily_dollars:
        raise CapReached(
            f"The model's daily cap is reached ({used}). It starts again at midnight, "
            "or raise it in Settings → Model."
        )


def begin(setup: Setup, purpose: str) -> int:
    """Records a call before it is sent, so that calls side by side cannot pass the cap. Returns its id."""
    with transaction.atomic():
        check_cap(today())
        return ModelCall.objects.create(day=date.today(), purpose=purpose, setup=setup.fingerprint).pk


def finish(call: int, **outcome: float | str | None) -> None:
    ModelCall.objects.filter(pk=call).update(**outcome)
    events.publish("model")


def last_failure(setup: Setup) -> ModelCall | None:
    """The latest finished call, if it failed and the settings have not changed since."""
    last = ModelCall.objects.exclude(failure=None).last()
    return last if last and last.failure and last.setup == setup.fingerprint else None
