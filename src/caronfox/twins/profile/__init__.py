"""What a twin knows of a graph: its profile, how it is learnt, and how it is shared."""
