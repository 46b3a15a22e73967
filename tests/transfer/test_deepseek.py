def node(parent, minute, *fragments):
    time = f"2025-03-30T08:0{minute}:00.5+08:00"
    return {"parent": parent, "message": {"inserted_at": time, "fragments": fragments}}


def fragment(kind, content="", **fields):
    return {"type": kind, "content": content, **fields}


def test_the_newest_branch_is_read_with_its_thinking_files_and_sources(reader):
    search = fragment(
        "SEARCH", results=[{"url": "https://a.example", "title": "A", "cite_index": 1}]
    )
    reply = fragment("RESPONSE", "Calm[citation:1] `[citation:1]`")
    mapping = {
        "root": {"parent": None, "message": None},
        "1": node("root", 1, fragment("REQUEST", "Before the edit")),
        "2": node(
            "root", 2, fragment("FILE", files=[{"file_name": "a.pdf"}]), fragment("REQUEST", "Q")
        ),
        "3": node("2", 2, search, fragment("THINK", "Hmm."), fragment("TOOL_OPEN"), reply),
    }
    question, answer = reader.read([{"id": "one", "title": "Tides", "mapping": mapping}])
    assert (question.role, question.content) == ("user", "Q\n\n*(Not imported: a.pdf)*")
    assert (answer.role, answer.reasoning, answer.created_at.hour) == ("assistant", "Hmm.", 0)
    assert answer.content == "Calm[\\[1\\]](<https://a.example>) `[citation:1]`"
    assert [part.type for part in answer.parts] == ["reasoning", "tool", "text", "source"]
    assert [line[:6] for line in reader.skipped] == ["1 atta", "1 mess"]
