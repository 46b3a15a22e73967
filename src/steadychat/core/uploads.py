"""The limits on files, which the page and the store both keep."""

MAX_MEGABYTES = 500
MAX_BYTES = MAX_MEGABYTES * 1_000_000
MAX_PER_MESSAGE = 50
