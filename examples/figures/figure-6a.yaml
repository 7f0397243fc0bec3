# Figure 6a of Jiang and Aragam (2023).
kind: measurement-model
latent_edges: [[H1, H2], [H2, H3]]
children:
  H1: [X1]
  H2: [X2]
  H3: [X3]
