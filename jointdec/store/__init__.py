"""A system's folder: its description, tables, language models and weights."""
