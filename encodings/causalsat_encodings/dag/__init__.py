"""Directed acyclic graphs under single-node interventions."""
