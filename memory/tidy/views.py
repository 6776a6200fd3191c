"""The buttons that offer a tidy-up, and lead to the Inbox when there is one."""

from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse

from core.web import action, done, go_to
from memory.tidy import project_headings
from memory.tidy.commands import SUBJECTS


@action
def tidy(request: HttpRequest, subject: str) -> HttpResponse:
    from memory.tidy.run import tidy_up  # Its patterns are compiled only when wanted.

    if subject not in SUBJECTS:
        raise Http404
    return (
        go_to(reverse("inbox", query={"tidy": subject})) if tidy_up(subject) else done("Nothing to tidy up.")
    )


@action
def move_project_memory(request: HttpRequest) -> HttpResponse:
    waiting, remark = project_headings.offer_moves()
    if waiting:
        return go_to(f"{reverse('inbox')}?kind={project_headings.KIND}")
    return done(f"Nothing to move. {remark}")
