"""What a family implements to take part in `build` and in its report."""
