# Figure 1 (maximal completion) of Jiang and Aragam (2023). The text does not determine the figure: this model fits it.
kind: measurement-model
latent_edges: [[H2, H4], [H4, H3]]
children:
  H1: [X1, X2, X4]
  H2: [X1, X2, X5]
  H3: [X3, X5]
  H4: [X5, X6]
