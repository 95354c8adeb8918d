"""Expectations, p-sampling, predictive checks, comparison and forecasts."""
