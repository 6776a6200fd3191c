from django.urls import path

from studio.chat import views

urlpatterns = [
    path("", views.chats, name="chats"),
    path("begin/", views.begin, name="chat_begin"),
    path("<slug:session>/", views.chat, name="chat"),
    path("<slug:session>/send/", views.send, name="chat_send"),
    path("<slug:session>/again/", views.try_again, name="chat_again"),
    path("<slug:session>/answer/<slug:step>/", views.answer, name="chat_answer"),
    path("<slug:session>/stop/", views.stop, name="chat_stop"),
    path("<slug:session>/mode/", views.set_mode, name="chat_mode"),
    path("<slug:session>/delete/", views.delete, name="chat_delete"),
]
