"""Quizzes for learning platforms: Moodle XML, and QTI for Canvas."""
