# What does each further agent add? The gain is measured against the same arm at size 1.
version: 1
suite: household
episodes: 100
seed: 0
baseline: silent
arms:
  silent: {team: [greedy], comm: silent}
  confident: {team: [greedy], comm: confident}
  telepathy: {team: [greedy], comm: telepathy}
sweep:
  team_size: [1, 2, 3, 4, 6]
