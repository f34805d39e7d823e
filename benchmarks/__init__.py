"""Measurements of speed and memory. Run each from the repository's root with `python -m`."""
