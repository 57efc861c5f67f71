"""Monte-Carlo tree search over subgoals. numba is imported only when a search first runs."""
