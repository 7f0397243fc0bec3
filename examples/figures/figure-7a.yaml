# Figure 7a of Jiang and Aragam (2023).
kind: measurement-model
latent_edges: [[H2, H1], [H2, H3], [H3, H4], [H4, H1]]
children:
  H1: [X1]
  H2: [X2]
  H3: [X3]
  H4: [X4]
