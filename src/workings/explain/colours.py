"""The colours of plots and pages. They can be told apart on a light page and on a dark one."""

BLUE, ORANGE, GREY = "#3b78d8", "#e0782f", "#808690"
PALETTE = (BLUE, ORANGE, "#2f9e62", "#c4519e", "#8a6fdc", "#b39316", "#1fa0ad", "#d85555")
