"""The Model tab of Settings."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core import config
from core.errors import NaseemError
from core.llm import checks, probe, setup, spend
from core.web import action, done


def model_settings(request: HttpRequest) -> HttpResponse:
    model, url = setup.chosen()
    provider, _, name = model.partition(":")
    context = {
        "configured": setup.configured(),
        "state": next(checks.model({})),
        "provider": provider,
        "name": name,
        "url": url,
        "key_saved_at": setup.key_saved_at(),
        "variables": setup.variables_in_use(),
        "rows": spend.by_day_and_purpose(),
    }
    return render(request, "settings/model.html", context)


@action
def save(request: HttpRequest) -> HttpResponse:
    provider, name, url, key = (
        request.POST.get(each, "").strip() for each in ("provider", "name", "url", "key")
    )
    if not name:
        raise NaseemError("Give the model's name, as its provider writes it.")
    model = f"{provider}:{name.removeprefix(f'{provider}:')}"
    if key or (model, url) != setup.chosen():
        setup.save(model, url, key)
    return done(probe.test_model() if "test" in request.POST else "Saved.")


@action
def switch_off(request: HttpRequest) -> HttpResponse:
    setup.switch_off()
    return done("The model is off, and its key is deleted.")


@action
def set_cap(request: HttpRequest) -> HttpResponse:
    names = ("model_daily_dollars", "model_daily_calls")
    config.change_settings({name: request.POST.get(name, "") for name in names})
    return done("Saved.")
