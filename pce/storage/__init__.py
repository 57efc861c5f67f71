"""The files that pce stores, and how they are read."""
