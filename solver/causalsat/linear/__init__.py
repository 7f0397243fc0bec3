"""Linear models that may have cycles and confounding, seen through overlapping experiments."""
