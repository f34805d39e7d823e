"""Learning from corrections, without training again."""
