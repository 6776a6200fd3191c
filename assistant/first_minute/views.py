"""The Inbox's button that looks through what was there before Naseem."""

import os

from django.http import HttpRequest, HttpResponse

from assistant.first_minute.offering import offer_all
from core.web import action, done


@action
def look(request: HttpRequest) -> HttpResponse:
    waiting, problems = offer_all(os.environ)
    found = f"Found {len(waiting)} to offer." if waiting else "Nothing new was found."
    return done(" ".join([found, *problems]))
