"""A table's columns and rows on a twin's graph.

Each node of the twin takes after a real one, its *pattern*. Each linked pair takes after a real
pair's *history*, which is all its rows. `placing` chooses both, and `treatments` see to it that
nothing real comes out.
"""
