"""The default sampler, which integrates the weights out."""
