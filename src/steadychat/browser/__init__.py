"""What PyScript runs: the DOM, observers and network, wired to the rules in `core`.

One source serves MicroPython and Pyodide. docs/architecture.md lists what that rules out.
"""
