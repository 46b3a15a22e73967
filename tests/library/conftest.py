from tests.e2e.conftest import new_tab, runtime, serve_seeded, thousand_rounds

__all__ = ["new_tab", "runtime", "serve_seeded", "thousand_rounds"]
