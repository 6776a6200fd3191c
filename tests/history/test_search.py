from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from history.incoming.ingest import ingest_file
from history.search.dates import find_period
from history.search.filters import ROLE_CHOICES, Filters
from history.search.hits import search_history
from tests.history.lines import assistant, call, result, user, write


@pytest.fixture
def store(data, tmp_path):
    def add(session, *texts, days_ago=100):
        at = (datetime.now(UTC) - timedelta(days_ago)).isoformat()
        entries = [(user, assistant)[n % 2](t) if isinstance(t, str) else t for n, t in enumerate(texts)]
        entries = [{**entry, "sessionId": session, "timestamp": at} for entry in entries]
        ingest_file(write(tmp_path / f"{session}.jsonl", *entries), "claude")

    return add


def texts(query, top=10, **filters):
    return [hit.text for hit in search_history(query, Filters(**filters), top)[0]]


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("缓存", "我们决定用Redis做缓存层", "缓存"),
        ("redis", "我们决定用Redis做缓存层", "Redis"),
        ("設定", "データベースの設定を変更しました", "設定"),
        ("배포", "금요일에는배포하지않습니다", "배포"),
        ("ทดสอบ", "เราต้องทดสอบระบบ", "ทดสอบ"),
        ("مدرسة", "ذهبت إلى مَدْرَسَة جديدة", "مَدْرَسَة"),
        ("أَحْمَد", "قال احمد ذلك", "احمد"),
        ("cafe", "Le café est fermé", "café"),
        ("résumé", "Send the resume", "resume"),
        ("डेटाबेस", "हम डेटाबेस बदलेंगे", "डेटाबेस"),
        ("миграция", "Мы откатили миграцию вчера", "миграцию"),
        ("серверами", "Перезапусти сервер", "сервер"),
        ("retries", "It keeps retrying", "retrying"),
        ("buy", "We bought a licence", "bought"),
        ("auth", "Use authentication here", "authentication"),
        ("getUserById", "Call get_user_by_id first", "get"),
        ("max_retries", "Set maxRetries to 3", "maxRetries"),
        ("src/auth/login.py:42", "The bug is in login.py", "login"),
        ("the who", "Play the Who", "the"),
    ],
)
def test_words_are_found_and_marked_in_any_script(store, query, text, marked):
    store("s1", text)
    store("s2", "存在と缓慢な設計", "A user by any other name")
    (hit,), _ = search_history(query, Filters(), 10)
    assert hit.text == text
    assert next(piece for piece, matched in hit.pieces if matched) == marked


def test_phrases_errors_and_tool_noise(store):
    error = 'TypeError: cannot read properties of undefined (reading "map")'
    store("s1", "The pool connection is slow", "A connection pool would help", "I cannot read the map")
    store("s2", f"I get {error} in the list", call("a", "Bash", command="pool ls"), result("a", "pool pool"))
    assert texts('"connection pool"') == ["A connection pool would help"]
    assert error in texts(error)[0]
    assert len(texts("pool")) == 2
    assert set(texts("pool", roles=ROLE_CHOICES["all"])[2:]) == {"Bash: pool ls", "pool pool"}


def test_a_question_finds_the_answer_beside_its_words(store):
    store("s1", "Which queue should the mailer use?", "Redis, since we run it already.")
    store("s2", "Rename the button", "Done")
    assert texts("what queue did we pick for the mailer")[1] == "Redis, since we run it already."
    assert len(texts("mailer")) == 1


def test_an_amendment_outranks_what_it_amended_unless_the_past_is_asked_for(store):
    store("old", "The upload timeout is 30 seconds", days_ago=90)
    store("new", "Large files failed, so we raised the upload timeout to 120 seconds", days_ago=20)
    assert "120" in texts("upload timeout")[0]
    assert "30" in texts("original upload timeout")[0]


def test_a_period_in_the_question_counts(store):
    store("old", "Cache the cache keys", days_ago=60)
    store("recent", "We looked at the cache and at much else besides", days_ago=1)
    assert texts("cache")[0].startswith("Cache")
    assert texts("cache yesterday")[0].startswith("We looked")
    assert texts("what did we do yesterday") == texts("cache yesterday")[:1]


def test_one_conversation_does_not_fill_the_list(store):
    store("long", *(f"Webhook try {n}" for n in range(30)))
    store("short", "A webhook is signed")
    assert "A webhook is signed" in texts("webhook")


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("last week", "2026-05-04", "2026-05-10"),
        ("in March", "2026-03-01", "2026-03-31"),
        ("in December", "2025-12-01", "2025-12-31"),
        ("on 7 May, 2023", "2023-05-07", "2023-05-07"),
        ("Feb 3rd", "2026-02-03", "2026-02-03"),
        ("two days ago", "2026-05-11", "2026-05-11"),
        ("last month", "2026-04-01", "2026-04-30"),
        ("on Friday", "2026-05-08", "2026-05-08"),
    ],
)
def test_periods(words, first, last):
    period = find_period(f"what broke {words}?", datetime(2026, 5, 13, 15))
    assert [f"{datetime.fromtimestamp(at):%F}" for at in (period.start, period.end - 1)] == [first, last]


@pytest.mark.parametrize("words", ["it may fail", "step 3 may fail", "port 2020", "logs/2026-03-01.txt"])
def test_no_period(words):
    assert find_period(words, datetime.now()) is None


@settings(max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.sampled_from(["NEAR(", "AND", '"', "*", "^", "-", ":", " ", "needle"]) | st.text(max_size=6))
)
def test_no_query_is_a_syntax_error(store, pieces):
    if not texts("needle"):
        store("s1", "A needle")
    for hit in search_history("".join(pieces), Filters(), 5, as_typed=True)[0]:
        assert "".join(piece for piece, _ in hit.pieces) == "A needle"
