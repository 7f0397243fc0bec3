# Figure 3a of Jiang and Aragam (2023).
kind: measurement-model
latent_edges: []
children:
  H1: [X1, X2]
