"""The parts of `evaluation.py`: answers on labelled data, their scores and curves, and the page."""
