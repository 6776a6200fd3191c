import pytest

from core import meaning


@pytest.fixture(scope="module")
def words_alone():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(meaning, "ready", lambda: False)
        yield
