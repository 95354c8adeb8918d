"""The paper's approximate generator, from the first weights in size-biased order."""
