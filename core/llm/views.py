"""The Model tab of Settings."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core import config
from core.errors import NaseemError
from core.llm import checks, probe, setup, spend
from core.web import Fields, Text, action, done


class Model(Fields):
    provider = forms.ChoiceField(choices=[(name, name) for name in setup.OFFICIAL_URLS])
    name = Text()
    url = Text(label="Address")
    key = Text()
    test = forms.BooleanField(required=False)


class Cap(Fields):
    model_daily_dollars = forms.FloatField(label="US dollars a day", min_value=0)
    model_daily_calls = forms.IntegerField(label="Calls a day", min_value=0)


def model_settings(request: HttpRequest) -> HttpResponse:
    model, url = setup.chosen()
    provider, _, name = model.partition(":")
    state = next(checks.model({}))
    context = {
        "configured": setup.configured(),
        "state": state,
        "provider": provider,
        "name": name,
        "url": url,
        "key_saved_at": setup.key_saved_at(),
        "has_key": state.ok and setup.has_key(),
        "variables": setup.variables_in_use(),
        "rows": spend.by_day_and_purpose(),
    }
    return render(request, "settings/model.html", context)


@action
def save(request: HttpRequest) -> HttpResponse:
    provider, name, url, key, test = Model.of(request).values()
    if not name:
        raise NaseemError("Give the model's name, as its provider writes it.")
    model = f"{provider}:{name.removeprefix(f'{provider}:')}"
    if key or (model, url) != setup.chosen():
        setup.save(model, url, key)
    if test:
        return done(probe.test_model())
    is_stranded = setup.key_saved_at() and not setup.has_key()
    return done("Saved." + " The stored key was for another address, so it is not used." * bool(is_stranded))


@action
def switch_off(request: HttpRequest) -> HttpResponse:
    setup.switch_off()
    return done("The model is off, and its key is deleted.")


@action
def set_cap(request: HttpRequest) -> HttpResponse:
    config.change_settings(Cap.of(request))
    return done("Saved.")
