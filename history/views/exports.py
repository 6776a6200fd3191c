"""Importing a chat service's export."""

from pathlib import Path

from django.core.files.uploadedfile import TemporaryUploadedFile
from django.http import HttpRequest, HttpResponse

from core.errors import NaseemError
from core.web import action, done
from history.incoming.exports import import_export


@action
def upload(request: HttpRequest) -> HttpResponse:
    export = request.FILES.get("export")
    if not isinstance(export, TemporaryUploadedFile):
        raise NaseemError("Choose the file that you downloaded.")
    with export:
        return done(str(import_export(Path(export.temporary_file_path()), name=export.name or "The file")))
