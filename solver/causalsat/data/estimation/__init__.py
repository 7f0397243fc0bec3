"""From experiments with sampling error to statuses with an error rate, and numbers with intervals."""
