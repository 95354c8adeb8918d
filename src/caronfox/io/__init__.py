"""Readers, writers, library adapters and saved fits."""
