"""Two servers on one database, and a database that goes away."""

from contextlib import closing

from steadychat.testing import SteppedResponder
from tests.server.clients import eventually


def test_a_stop_on_another_server_ends_the_responder(launch, site, api, user, session, model):
    _, other = launch(model, db=site.db, identify=lambda connection: user)
    api.say(session)
    model.wait()
    other.done("/stop", session)
    eventually(lambda: not model.running)


def test_a_database_restart_is_survived(launch, postgres, caplog):
    db = postgres.new_database().replace("postgres@", "postgres:hunter2@")
    with closing(SteppedResponder()) as model:
        (_, api), (_, other) = launch(model, db=db), launch(model, db=db)
        tab = other.tab(session := api.new())
        api.say(session)
        model.send("Before")
        tab.shows("Before")
        postgres.control("stop")
        try:
            model.send(" and during")
            model.finish()
            down = [api.get(f"{api.address}/health"), api.do("/messages", session, content="Q")]
        finally:
            postgres.control("start")
        assert [response.status_code for response in down] == [503, 503]
        assert tab.settles(2).answer.text.strip() == "Before and during"
        assert api.reply(session)["status"] == "complete"
        api.say(session, "After", role="assistant")
        tab.settles(3)
        assert api.get(f"{api.address}/health").status_code == 200
        assert "hunter2" not in caplog.text + down[0].text + down[1].text
