"""`pce worth`: episodes played again without one of their messages."""
