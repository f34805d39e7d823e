"""Minimum error rate training.

`loop` alternates decoding with `optimiser`, which works on a `pool` of candidates. None of the
three knows where candidates come from.
"""
