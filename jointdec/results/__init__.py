"""What users get back: translations, derivations, explanations and forests."""
