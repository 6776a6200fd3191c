from django.urls import path

from core.llm import views

urlpatterns = [
    path("settings/model/", views.model_settings, name="model_settings"),
    path("settings/model/save/", views.save, name="save_model"),
    path("settings/model/off/", views.switch_off, name="switch_model_off"),
    path("settings/model/cap/", views.set_cap, name="set_model_cap"),
]
