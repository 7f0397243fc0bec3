"""From tables to weighted evidence and an estimate, and from a model to tables."""
