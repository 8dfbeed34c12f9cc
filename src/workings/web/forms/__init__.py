"""A problem as a form: its widgets, what is typed in them, and the slips in that."""
