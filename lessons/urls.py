from django.urls import path

from lessons import views

urlpatterns = [
    path("", views.lessons, name="lessons"),
    path("add/", views.add, name="add_lesson"),
    path("<slug:lesson_id>/rule/", views.stop_rule, name="stop_rule"),
    path("<slug:lesson_id>/stop/", views.stop, name="stop_for_lesson"),
]
