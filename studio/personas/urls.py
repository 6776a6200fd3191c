from django.urls import path

from studio.personas import views

urlpatterns = [
    path("personas/", views.personas, name="personas"),
    path("personas/create", views.create, name="create_persona"),
    path("personas/<str:name>/", views.persona_page, name="persona"),
    path("personas/<str:name>/add/", views.add_line, name="add_to_persona"),
    path("personas/<str:name>/train/", views.train, name="train_persona"),
    path("personas/<str:name>/delete/", views.delete, name="delete_persona"),
]
