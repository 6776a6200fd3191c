"""The log, and one commit."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from core.errors import NaseemError
from core.web import action, confirm, done, go_to, page_of
from history import commits, forgetting, reading, scope
from history.conversations import find_conversation
from memory.views.choosing import chosen_project


def log(request: HttpRequest) -> HttpResponse:
    chosen = chosen_project(request)
    page = page_of(request, reading.log_of(chosen, everywhere=chosen is None))
    rows = [(each, scope.project_of(each.cwd)) for each in page]
    return render(request, "history/commits.html", {"page": page, "rows": rows, "chosen": chosen})


def commit(request: HttpRequest, hash: str) -> HttpResponse:
    try:
        found = commits.read_commit(hash)
    except NaseemError as error:
        raise Http404 from error
    context = {
        "commit": found,
        "verified": commits.verify(found),
        "source": find_conversation(found.session),
        "page": page_of(request, found.messages, 60),
    }
    return render(request, "history/commit.html", context)


@action
def delete(request: HttpRequest, hash: str) -> HttpResponse:
    found = commits.read_commit(hash)
    confirm(request, "Delete this commit for good? The conversation that it came from stays.", "Delete it")
    return go_to(reverse("commits"), done(f"The commit is deleted. {forgetting.purge_commits(found.hash)}"))
