"""One episode: its scenario, team, loop, scores and trace."""
