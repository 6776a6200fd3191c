from django.urls import path

from studio import views

urlpatterns = [
    path("settings/studio/", views.studio, name="studio"),
    path("settings/studio/notes/add/", views.add_note, name="add_studio_note"),
    path("settings/studio/policies/<slug:name>/", views.set_policy, name="set_policy"),
    path("settings/studio/guests/invite/", views.invite, name="invite_guest"),
    path("settings/studio/guests/<int:pk>/grant/", views.grant, name="grant_guest"),
    path("settings/studio/guests/<int:pk>/revoke/", views.revoke, name="revoke_guest"),
]
