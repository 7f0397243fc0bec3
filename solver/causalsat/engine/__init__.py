"""Every query on a search space, written once. Nothing here knows of causality."""
