"""The sampler for two-mode graphs: the collapsed one on each side, with shared link counts."""
