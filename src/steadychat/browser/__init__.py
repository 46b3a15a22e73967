"""What PyScript runs. It measures and applies; the rules are in `core`.

One source serves MicroPython and Pyodide. docs/architecture.md lists what that rules out.
"""
