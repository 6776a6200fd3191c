"""The Agents section of Settings, and the first-run page."""

import os
from typing import get_args

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from agents.adapter import Agent, Allowance, executable
from agents.catalog import agent_named, as_connected, connectable_agents
from agents.connections import connections
from assistant.connect import wiring
from assistant.connect.plans import Plan
from assistant.connect.state import agent_states
from core.errors import NaseemError
from core.web import Fields, action, done
from memory.models import Change


class Permission(Fields):
    allow = forms.ChoiceField(choices=[(each, each) for each in get_args(Allowance)], required=False)


def is_first_run() -> bool:
    nothing_yet = not connections() and not Change.objects.exists()
    return nothing_yet and any(agent.found for agent in connectable_agents(os.environ))


def welcome(request: HttpRequest) -> HttpResponse:
    """Gives way to Recently filed as soon as there is something to show there."""
    if Change.objects.exists():
        return redirect("recent")
    states = [state for state in agent_states(os.environ) if state.agent.found or state.connected]
    context = {"states": states, "any_connected": any(state.connected for state in states)}
    return render(request, "assistant/welcome.html", context)


def agents_page(request: HttpRequest) -> HttpResponse:
    states = agent_states(os.environ)
    absent = [state.agent for state in states if not (state.agent.found or state.connected)]
    shown = [state for state in states if state.agent not in absent]
    context = {"states": shown, "absent": absent, "executable": executable()}
    return render(request, "settings/agents.html", context)


@action
def connect(request: HttpRequest, name: str) -> HttpResponse:
    chosen = Permission.of(request)["allow"]
    plan = wiring.connect(_agent(name), allow=chosen or "none", declined=chosen == "none")
    return _outcome(plan, f"{plan.agent.title} is connected. {plan.agent.next_step}")


@action
def disconnect(request: HttpRequest, name: str) -> HttpResponse:
    plan = wiring.disconnect(_agent(name))
    return _outcome(plan, f"{plan.agent.title} is disconnected.")


def _agent(name: str) -> Agent:
    return as_connected(agent_named(name, os.environ))


def _outcome(plan: Plan, message: str) -> HttpResponse:
    if plan.problems:
        raise NaseemError(" ".join(plan.problems))
    return done(" ".join([message, *plan.notes]))
