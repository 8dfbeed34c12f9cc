"""From a student's answers to marks and feedback. The scripts do the same on a page."""
