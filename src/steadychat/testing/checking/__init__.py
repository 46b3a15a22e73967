"""`steadychat check`: tries a page that it knows nothing about. Importing this needs Playwright."""
