"""From a posterior to draws, forecasts and edge probabilities."""
