"""Writes the made-up tables of this folder. No value in them was measured.

A row is a cell, and a value is the log intensity of a reporter gene. Receptor activity drives the MAPK and PI3K
pathways, and both drive growth. None of the four is measured, and no compound acts on growth itself.
"""

from pathlib import Path

import numpy as np
import pandas as pd

CAUSES = {"receptor": {}, "MAPK": {"receptor": 0.7}, "PI3K": {"receptor": 0.6}, "growth": {"MAPK": 0.5, "PI3K": 0.5}}
REPORTERS = {
    "receptor": {"AREG": 0.9, "EREG": 0.7},
    "MAPK": {"DUSP6": 0.9, "EGR1": 0.7, "FOS": 0.8},
    "PI3K": {"FASN": 0.8, "PDCD4": -0.7},
    "growth": {"CCND1": 0.8, "MKI67": 0.7},
}
SHIFTS = {
    "vehicle": {},
    "compound-a": {"receptor": -1.5},
    "compound-b": {"MAPK": -1.5},
    "compound-c": {"PI3K": -1.2},
    "compound-d": {"MAPK": -0.8, "PI3K": -1.0},
}
CUTS = {"compound-b": "MAPK"}

rng = np.random.default_rng(0)
for treatment, shifts in SHIFTS.items():
    cells, activity, genes = 2000 if treatment == "vehicle" else 1000, {}, {}
    for pathway, causes in CAUSES.items():
        driven = 0 if CUTS.get(treatment) == pathway else sum(slope * activity[u] for u, slope in causes.items())
        activity[pathway] = driven + shifts.get(pathway, 0) + rng.normal(0, 0.8 if causes else 1, cells)
        for gene, loading in REPORTERS[pathway].items():
            genes[gene] = 50 + 8 * (loading * activity[pathway] + rng.normal(0, 0.6, cells))
    pd.DataFrame(genes).round().astype(int).to_csv(Path(__file__).with_name(f"{treatment}.csv"), index=False)
