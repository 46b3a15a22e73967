import pytest

from steadychat.core import connection as c
from steadychat.core.connection import Connection


def live(user=""):
    connection = Connection(user)
    connection.framed()
    return connection


def test_an_outage_is_retried_ever_more_slowly_and_never_blamed_on_a_proxy():
    connection, waits = live(), []
    connection.closed(c.NO_HANDSHAKE)
    for _ in range(6):
        waits.append(connection.wait_ms(reply_running=False))
        assert not connection.answered(0, None, 0)
    assert waits == [250, 500, 1000, 2000, 3000, 3000]
    assert connection.answered(200, "", 0)
    assert (connection.phase, connection.troubled) == (c.CONNECTING, True)


@pytest.mark.parametrize(
    ("code", "phase"), [(c.NO_HANDSHAKE, c.POLLING), (c.TOO_MANY, c.CONNECTING)]
)
def test_sockets_that_never_get_through_to_a_server_that_answers_mean_polling(code, phase):
    connection = Connection("")
    for _ in range(c.REFUSALS_OF_A_PROXY):
        connection.closed(code)
        connection.answered(200, "", 0)
    assert connection.phase == phase


def test_polling_tries_a_socket_now_and_then():
    connection = Connection("")
    while connection.phase != c.POLLING:
        connection.closed(c.NO_HANDSHAKE)
        connection.answered(200, "", 0)
    assert sum(connection.answered(200, "", 0) for _ in range(2 * c.POLLS_PER_SOCKET)) == 2
    connection.closed(c.NO_HANDSHAKE)
    assert connection.phase == c.POLLING


def test_frames_wait_once_sign_in_has_gone_unconfirmed_for_under_five_seconds():
    connection = live("ann")
    assert (connection.should_ask(2500), connection.should_hold(2500)) == (True, False)
    assert connection.should_hold(4900)
    connection.answered(200, "ann", 4900)
    assert not connection.should_hold(5000)
    assert not live().should_ask(1e9)


@pytest.mark.parametrize(("status", "user"), [(401, None), (403, None), (200, "bob")])
def test_nobody_or_somebody_else_is_signed_out_until_the_same_user_is_back(status, user):
    connection = live("ann")
    connection.answered(status, user, 0)
    connection.answered(0, None, 0)
    assert connection.phase == c.SIGNED_OUT
    assert connection.answered(200, "ann", 0)
