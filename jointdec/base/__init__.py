"""Errors, checks, paths, safe writing of files and progress bars, for every other package."""
