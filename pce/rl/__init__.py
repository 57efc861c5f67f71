"""Trained policies, as members of a team."""
