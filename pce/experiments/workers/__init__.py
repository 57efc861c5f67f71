"""The processes in which episodes run."""
