import ast
import gc

from steadychat.server import page_python


def test_a_bundle_survives_other_parsing_during_a_collection():
    def parse_as_another_thread_might(phase, info):
        ast.parse("1")

    expected = page_python.bundle(["steadychat.core.scroll"])
    page_python._stripped.cache_clear()
    gc.callbacks.append(parse_as_another_thread_might)
    try:
        assert page_python.bundle(["steadychat.core.scroll"]) == expected
    finally:
        gc.callbacks.remove(parse_as_another_thread_might)
