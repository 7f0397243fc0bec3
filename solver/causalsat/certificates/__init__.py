"""Saved proofs of an answer, and their checking."""
