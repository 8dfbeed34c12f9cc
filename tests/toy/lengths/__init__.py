"""A family as small as one can be. It tells how long a text is, compared with those that it was trained on."""
