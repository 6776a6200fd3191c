from django.urls import path

from assistant.connect import views as connecting
from assistant.first_minute import views as first_minute
from assistant.views import briefing, inspector, project

urlpatterns = [
    path("welcome/", connecting.welcome, name="welcome"),
    path("settings/agents/", connecting.agents_page, name="agents"),
    path("settings/agents/<slug:name>/connect/", connecting.connect, name="connect_agent"),
    path("settings/agents/<slug:name>/disconnect/", connecting.disconnect, name="disconnect_agent"),
    path("inbox/first-minute/", first_minute.look, name="first_minute"),
    path("inspector/", inspector.inspector, name="inspector"),
    path("briefing/", briefing.preview, name="briefing"),
    path("projects/<int:pk>/", project.home, name="project"),
    path("receipts/<int:pk>/unhelpful/", briefing.unhelpful, name="unhelpful"),
]
