from tests.transfer.helpers import zipped


def prompt(*chunks):
    return {"runSettings": {}, "systemInstruction": {}, "chunkedPrompt": {"chunks": chunks}}


def user(text):
    return {"role": "user", "text": text}


def model(text, **fields):
    return {"role": "model", "text": text, **fields}


def test_the_chunks_of_a_turn_are_one_message_with_no_text_twice(reader):
    picture = {"role": "user", "driveImage": {"id": "1"}}
    reply = model("Ab", parts=[{"text": "A"}, {"text": "b"}], finishReason="MAX_TOKENS")
    stored = reader.read(prompt(picture, user("Q"), model("Hmm.", isThought=True), reply))
    assert [(m.content, m.reasoning, m.status) for m in stored] == [
        ("*(Not imported: image)*\n\nQ", "", "complete"),
        ("Ab", "Hmm.", "stopped"),
    ]


def test_a_drive_folder_has_chats_without_a_suffix_among_other_files(reader):
    files = {"AI Studio/Act 1. Tides": prompt(user("Q")), "AI Studio/photo": b"\x89PNG"}
    assert reader.one(zipped(files)).conversation.title == "Act 1. Tides"


def test_a_chat_that_grew_is_known_by_its_first_exchange(reader):
    first = reader.one(prompt(user("Q"), model("A"))).conversation.id
    assert reader.one(prompt(user("Q"), model("A"), user("Q2"))).conversation.id == first
    assert reader.one(prompt(user("Q"), model("B"))).conversation.id != first


def test_code_that_was_run_is_a_step(reader):
    code = model("", executableCode={"code": "1 / 0"})
    result = model("", codeExecutionResult={"outcome": "OUTCOME_FAILED", "output": "No."})
    step, _ = reader.read(prompt(user("Q"), code, result, model("A")))[1].parts
    assert (step.input, step.state, step.error) == ({"code": "1 / 0"}, "failed", "No.")
