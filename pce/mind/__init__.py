"""What one agent knows, and what follows from that."""

from pce.mind.mind import Mind

__all__ = ["Mind"]
