from tests.e2e.conftest import new_tab, runtime

__all__ = ["new_tab", "runtime"]
