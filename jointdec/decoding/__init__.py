"""From options and sentences to translations, on threads or on a cluster."""
