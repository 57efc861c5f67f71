"""An agent that a person steers: what it can be told to do, and how it does that."""
