# Figure 12 of Jiang and Aragam (2023). The text does not determine the figure: this model fits it.
kind: measurement-model
latent_edges: [[H1, H4], [H2, H3]]
children:
  H1: [X1, X5]
  H2: [X2, X6]
  H3: [X3, X5]
  H4: [X4, X6]
