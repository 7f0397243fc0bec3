"""The verbs: take any input, choose the family, return an answer. A family is imported only when it is needed."""
