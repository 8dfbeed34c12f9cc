"""Files in and out: sources, a reader and a writer for each format, and held-out parts."""
