"""A page that cannot be shown says why, as a command would."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin

from core.errors import Unavailable
from core.text.redaction import redact


class ExplainUnavailable(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Unavailable):
            return None
        return render(request, "unavailable.html", {"cause": redact(str(error))}, status=503)
