from django.urls import path

from history.views import commits, conversation, exports, overview

urlpatterns = [
    path("history/", overview.history, name="history"),
    path("history/import/", exports.upload, name="import_export"),
    path("history/at/<str:id>/", conversation.at_message, name="history_place"),
    path("history/conversation/<path:session>/", conversation.conversation, name="conversation"),
    path("history/commit-range/<path:session>/", conversation.commit_range, name="commit_range"),
    path("history/forget/<path:session>/", conversation.forget, name="forget_conversation"),
    path("history/commits/", commits.log, name="commits"),
    path("history/commits/<str:hash>/", commits.commit, name="commit"),
    path("history/commits/<str:hash>/delete/", commits.delete, name="delete_commit"),
]
