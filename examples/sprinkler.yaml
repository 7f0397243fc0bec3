# The season acts on the sprinkler and on rain; either wets the pavement, which makes it slippery.
kind: dag
nodes: [season, sprinkler, rain, wet, slippery]
edges: [[season, sprinkler], [season, rain], [sprinkler, wet], [rain, wet], [wet, slippery]]
