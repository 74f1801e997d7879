"""Placing new objects on a map that stays as it is."""
