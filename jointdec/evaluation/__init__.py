"""Metrics of translation quality, and tests of significance."""
