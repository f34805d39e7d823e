"""System combination with confusion networks."""
