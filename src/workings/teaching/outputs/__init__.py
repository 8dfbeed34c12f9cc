"""Questions as sheets, keys, cards and a page that marks itself."""
