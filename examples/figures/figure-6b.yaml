# Figure 6b of Jiang and Aragam (2023).
kind: measurement-model
latent_edges: [[H1, H2]]
children:
  H1: [X1]
  H2: [X2, X3]
