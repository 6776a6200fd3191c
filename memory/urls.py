from django.urls import path

from memory.tidy import views as tidy
from memory.views import backups, entries, facts, inbox, projects, recent, sharing

urlpatterns = [
    path("recent/", recent.recent, name="recent"),
    path("recent/not-filed/", recent.not_filed, name="not_filed"),
    path("changes/<int:pk>/undo/", recent.undo, name="undo"),
    path("notes/<int:pk>/keep/", recent.keep, name="keep_note"),
    path("inbox/", inbox.inbox, name="inbox"),
    path("inbox/mark/", inbox.mark),
    path("inbox/mark-all/<int:newest>/", inbox.mark_all, name="mark_all_proposals"),
    path("inbox/apply/", inbox.apply, name="apply_proposals"),
    path("settings/backups/", backups.listing, name="backups"),
    path("settings/backups/<slug:name>/restore/", backups.restore, name="restore_backup"),
    path("tidy/<slug:subject>/", tidy.tidy, name="tidy"),
    path("memory/move-older/", tidy.move_project_memory, name="move_project_memory"),
    path("memory/", facts.memory, name="memory"),
    path("memory/add/", facts.add, name="add_fact"),
    path("documents/save/", facts.save, name="save_document"),
    path("documents/open/", entries.open_in_editor, name="open_file"),
    path("entries/<slug:entry_id>/form/", entries.edit_form, name="entry_form"),
    path("entries/<slug:entry_id>/edit/", entries.edit, name="edit_entry"),
    path("entries/<slug:entry_id>/delete/", entries.delete, name="delete_entry"),
    path("entries/<slug:entry_id>/pin/", entries.pin, name="pin_entry"),
    path("entries/<slug:entry_id>/projects/", entries.move_menu, name="move_menu"),
    path("entries/<slug:entry_id>/move/", entries.move, name="move_entry"),
    path("entries/<slug:entry_id>/share/", sharing.share_entry, name="share_entry"),
    path("entries/<slug:entry_id>/unshare/", sharing.keep_private, name="keep_entry_private"),
    path("projects/<int:pk>/share/", sharing.preview, name="share_preview"),
    path("projects/<int:pk>/share/all/", sharing.share_project, name="share_project"),
    path("projects/<int:pk>/switch/excluded/", sharing.keep_out_of_git, name="keep_out_of_git"),
    path("projects/add/", projects.add, name="add_project"),
    path("projects/<int:pk>/menu/", projects.menu, name="project_menu"),
    path("projects/<int:pk>/switch/<slug:name>/", projects.switch, name="switch_project"),
]
