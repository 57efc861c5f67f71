"""Discussions: named turns over the bus, for policies that talk before they act."""
