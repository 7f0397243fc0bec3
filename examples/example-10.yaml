# Example 10 of Jiang and Aragam (2023): no intervention changes this graph, and two maximal models give it.
kind: clique-families
environments:
  - cliques: [[X1, X4, X5], [X2, X5, X6], [X3, X4, X6], [X4, X5, X6]]
