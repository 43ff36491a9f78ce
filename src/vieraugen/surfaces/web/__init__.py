"""The web pages: FastAPI, Jinja, server-sent events and a little JavaScript."""
