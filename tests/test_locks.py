from core.locks import Lock


def test_a_lock_taken_out_of_order_is_reported(caplog):
    conversations, journal = Lock("conversations"), Lock("journal")
    with conversations, journal, conversations:
        assert not caplog.text
    with journal, conversations:
        assert "The conversations lock is taken inside ['journal']" in caplog.text
