"""Questions that ask why."""
