"""Experiments and scenarios that ship with pce."""
