from django.urls import path

from assistant.views import briefing

urlpatterns = [
    path("briefing/", briefing.preview, name="briefing"),
]
