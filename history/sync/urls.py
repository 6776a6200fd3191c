from django.urls import path

from history.sync import views

urlpatterns = [
    path("", views.sync_page, name="sync"),
    path("add/", views.add, name="add_remote"),
    path("<slug:name>/remove/", views.remove, name="remove_remote"),
    path("<slug:name>/sync/", views.sync_now, name="sync_now"),
]
