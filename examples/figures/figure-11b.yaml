# Figure 11b of Jiang and Aragam (2023).
kind: measurement-model
latent_edges: []
children:
  H1: [X1, X4, X5]
  H2: [X2, X5, X6]
  H3: [X3, X4, X6]
  H4: [X4, X5, X6]
