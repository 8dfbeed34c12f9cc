"""The explorer in the browser. It is the extra `web`."""
