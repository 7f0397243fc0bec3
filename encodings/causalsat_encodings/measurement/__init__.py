"""Measurement models: a DAG of latents, each with observed children."""
