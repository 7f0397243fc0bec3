# Figure 9 of Jiang and Aragam (2023).
kind: measurement-model
latent_edges: [[H1, H2], [H2, H3], [H4, H2]]
children:
  H1: [X1, X5]
  H2: [X2]
  H3: [X3, X5]
  H4: [X4]
