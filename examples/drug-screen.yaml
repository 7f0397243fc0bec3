# A made-up drug screen: nine reporter genes in single cells, under a vehicle and four compounds with unknown targets.
# drug-screen/make.py wrote the tables, and holds the truth. Three compounds only shift pathways, one of them two at
# once, and one pathway is never hit.
kind: clique-families
environments:
  - {name: vehicle, control: true, data: drug-screen/vehicle.csv}
  - {name: compound A, data: drug-screen/compound-a.csv}
  - {name: compound B, data: drug-screen/compound-b.csv}
  - {name: compound C, data: drug-screen/compound-c.csv}
  - {name: compound D, data: drug-screen/compound-d.csv}
