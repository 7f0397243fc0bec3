"""Mixed graphs, which may have cycles and confounding, and the linear models on them."""
