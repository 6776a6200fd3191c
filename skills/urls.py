from django.urls import path

from skills.views import importing, library

urlpatterns = [
    path("skills/", library.skills, name="skills"),
    path("skills/switch/", library.switch, name="switch_skills"),
    path("skills/switch-matching/", library.switch_matching, name="switch_matching_skills"),
    path("skills/import/", importing.import_page, name="import_skills"),
    path("skills/import/run/", importing.run_import, name="run_import"),
    path("skills/review/<int:pk>/", importing.review, name="review_skill"),
    path("skills/review/<int:pk>/settle/", importing.settle, name="settle_skill"),
    path("skills/named/<str:name>/", library.skill, name="skill"),
    path("skills/named/<str:name>/save/", library.save, name="save_skill"),
    path("skills/named/<str:name>/widen/", library.widen, name="widen_skill"),
    path("skills/named/<str:name>/delete/", library.delete, name="delete_skill"),
]
