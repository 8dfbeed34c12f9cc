"""Making one back-off model of several, by linear interpolation."""
