"""Measurement models under unknown interventions on their latents."""
