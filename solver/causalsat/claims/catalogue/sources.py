"""Works that several topics cite. Where a statement was read in a restatement, the entry's source names that too."""

JUNG = "Jung, Park and Lee (NeurIPS 2024)"
NOTES = "the notes in snu-causality-lab/open-causal-science"
PEARL = "Pearl, Causality (2nd edition, 2009, in a transcription)"
PERKOVIC = "Perković, Textor, Kalisch and Maathuis (JMLR 18, 2018)"
SCREENS = "the manual's page on what screens identify"
SHPITSER_PEARL = "Shpitser and Pearl (JMLR 9, 2008)"
WITTE = "Witte, Henckel, Maathuis and Didelez (JMLR 21, 2020)"
