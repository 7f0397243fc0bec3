"""Whether the effect of an intervention is identifiable, with no assumption on the form of the mechanisms."""
