# The smallest model on which Lemma E.5 of Jiang and Aragam (2023) fails: only one environment separates
# H3 from H5, yet no edge joins them.
kind: measurement-model
latent_edges: [[H1, H3], [H1, H5], [H2, H3], [H3, H4], [H4, H5]]
children: {H1: [X1], H2: [X2], H3: [X3], H4: [X4], H5: [X5]}
