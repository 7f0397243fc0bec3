# A made-up drug screen. Each compound is thought to clamp one signalling pathway, but nobody knows which, and
# pathway activity is not measured. Each clique is a group of reporter genes that vary together across cells.
kind: clique-families
observed: [FOS, EGR1, DUSP6, CCND1, MKI67, FOXO3, BAD]
environments:
  - name: untreated
    cliques: [[FOS, EGR1, DUSP6, CCND1, MKI67], [FOXO3, BAD, CCND1, MKI67]]
  - name: compound A
    cliques: [[FOS, EGR1, DUSP6], [FOXO3, BAD], [CCND1, MKI67]]
  - name: compound B
    cliques: [[FOS, EGR1, DUSP6, CCND1, MKI67], [FOXO3, BAD, CCND1, MKI67]]
