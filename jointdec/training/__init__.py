"""From a parallel corpus to a system."""
