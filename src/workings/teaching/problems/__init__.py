"""What every kind of problem has, and how a problem is read from a file."""
