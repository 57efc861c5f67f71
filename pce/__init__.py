"""A laboratory for teams of embodied agents that cannot see everything."""
