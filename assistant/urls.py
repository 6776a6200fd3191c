from django.urls import path

from assistant.connect import views as connecting
from assistant.views import briefing

urlpatterns = [
    path("welcome/", connecting.welcome, name="welcome"),
    path("settings/agents/", connecting.agents_page, name="agents"),
    path("settings/agents/<slug:name>/connect/", connecting.connect, name="connect_agent"),
    path("settings/agents/<slug:name>/disconnect/", connecting.disconnect, name="disconnect_agent"),
    path("briefing/", briefing.preview, name="briefing"),
]
