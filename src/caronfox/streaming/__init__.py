"""Generators that write a folder of shards, in bounded memory, and can resume.

`workspace`, `stage` and `room` know nothing of how edges are drawn. A generator begins the
workspace, maps its tasks over stages, and returns the workspace's manifest, as `exact.writer` does.
"""
