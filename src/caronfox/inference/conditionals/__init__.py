"""The conditional laws that the samplers share."""
