"""Turning other toolkits' configurations into systems."""
