"""Graphs wired to a `Profile`: cliques first, then the table, then whatever ends are left."""
