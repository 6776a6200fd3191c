from django.urls import include, path

from naseem_web import views

urlpatterns = [
    path("", views.start, name="start"),
    path("static/<path:path>", views.static_file),
    path("settings/", views.general_settings, name="settings"),
    path("settings/set/<slug:name>/", views.change_setting, name="change_setting"),
    path("settings/pause/", views.switch_pause, name="switch_pause"),
    path("drafts/purge/", views.purge_draft),
    path("settings/sync/", include("history.sync.urls")),
    path("", include("memory.urls")),
    path("lessons/", include("lessons.urls")),
    path("", include("core.llm.urls")),
    path("", include("studio.personas.urls")),
    path("", include("studio.urls")),
    path("", include("history.urls")),
    path("", include("skills.urls")),
    path("", include("assistant.urls")),
    path("chat/", include("studio.chat.urls")),
]
