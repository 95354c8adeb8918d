"""Descriptions, p-sampling, the held-out check, and the comparison of models."""
