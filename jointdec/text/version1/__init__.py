"""Raw text as systems of `[text]` format 1 were trained on it. Their tables hold these tokens."""
