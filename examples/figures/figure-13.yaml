# Figure 13 of Jiang and Aragam (2023).
kind: measurement-model
latent_edges: [[H1, H2], [H3, H2]]
children:
  H1: [X1, X2]
  H2: [X2, X3]
  H3: [X3, X4]
