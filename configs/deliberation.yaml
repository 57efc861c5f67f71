# Does a search that chooses how hard to think beat a fixed one of the same mean size?
version: 1
suite: household
episodes: 2000
baseline: adaptive
comm: silent
team: [mcts, mcts]
arms:
  adaptive: {set: {mcts.deliberation: adaptive}}
  fixed: {}
  fixed and small: {set: {mcts.simulations: 175}}
