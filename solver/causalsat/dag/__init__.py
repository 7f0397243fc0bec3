"""Directed acyclic graphs, and which of them unknown single-node interventions can tell apart."""
