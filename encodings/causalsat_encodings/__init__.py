"""Definitions turned into circuits and clauses. Nothing here reads, writes or solves."""
