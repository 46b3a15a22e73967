"""`steadychat serve --workers`, with no sticky sessions."""

from steadychat.replies.heartbeat import INTERRUPTED
from tests.server.clients import eventually


def test_workers_follow_and_stop_each_others_replies_and_outlive_one_another(start, model, db):
    server = start("--workers=2", f"--db={db}", *model.flags)
    eventually(lambda: len(server.workers()) == 2)
    doomed, survivor = server.workers()
    for worker in (doomed, survivor):
        api = server.connect_to(worker)
    stopped, killed, going = sessions = [api.new() for _ in range(3)]
    with server.only(survivor):
        tabs = {session: api.tab(session) for session in sessions}
    scripts = {
        session: model.ask(server.connect_to(worker), session)
        for session, worker in {stopped: doomed, killed: doomed, going: survivor}.items()
    }
    for word, shown in [("One", "One"), (" two", "One two")]:
        for session in sessions:
            scripts[session].say(word)
            tabs[session].shows(shown)

    api = server.connect_to(survivor)
    assert api.do("/messages", stopped, content="Q").status_code == 409
    api.done("/stop", stopped)
    assert "One two" in tabs[stopped].settles(2).bubbles[-1].text

    doomed.kill()
    tabs[killed].settles(2)
    scripts[going].finish()
    tabs[going].settles(2)
    assert [(r["content"], r["status"], r["reason"]) for r in map(api.reply, sessions)] == [
        ("One two", "stopped", None),
        ("One two", "failed", INTERRUPTED),
        ("One two", "complete", None),
    ]
    eventually(lambda: len(server.workers()) == 2)
    server.process.terminate()
    assert "Traceback" not in server.output()
