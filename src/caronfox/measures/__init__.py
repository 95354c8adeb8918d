"""Lévy measures. Mathematics only."""
