# Figure 10 of Jiang and Aragam (2023).
kind: measurement-model
latent_edges: [[H1, H5], [H2, H5], [H5, H3], [H5, H4]]
children:
  H1: [X1, X5, X6]
  H2: [X2, X5, X6]
  H3: [X3, X5, X7]
  H4: [X4, X6, X7]
  H5: [X5, X6, X7]
