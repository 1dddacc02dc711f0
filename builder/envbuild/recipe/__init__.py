"""YAML to a typed recipe, with every mistake reported at its position."""
