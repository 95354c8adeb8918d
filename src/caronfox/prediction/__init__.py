"""From a posterior to twins, forecasts and edge probabilities."""
