"""Pictures of forests and derivations. A forest is surveyed once, and each format draws that."""
