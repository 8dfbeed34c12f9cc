"""The names that the options of `Words` can be."""

SPLITTERS = ("words", "whitespace")
NORMAL_FORMS = ("nfc", "nfkc", "nfd", "nfkd", "none")
