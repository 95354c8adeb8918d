"""From a graph to a posterior."""
