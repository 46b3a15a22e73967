"""Every rule of the page: data in, decisions out. No I/O, no DOM and no imports from outside.

The same source runs on MicroPython and Pyodide in the browser, and on CPython under test.
"""
