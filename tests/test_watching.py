from threading import Event

from core.watching import changed_paths


def test_whatever_is_written_once_a_watch_has_begun_is_seen(tmp_path):
    note, outdated = tmp_path / "note.md", Event()
    changes = changed_paths([tmp_path], note.touch, outdated, step=5)
    assert str(note) in next(changes)
    outdated.set()
    assert all(paths == {str(note)} for paths in changes)
