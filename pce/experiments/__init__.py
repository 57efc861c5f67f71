"""Many episodes: describing them, running them in parallel, and keeping their results."""
