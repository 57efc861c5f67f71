# How many steps does a larger search save?
version: 1
suite: household
episodes: 200
baseline: greedy
arms:
  greedy: {team: [greedy, greedy], comm: confident}
  mcts: {team: [mcts, mcts], comm: confident}
  floor-nearest: {team: [floor-nearest, floor-nearest], comm: confident}
  floor-random: {team: [floor-random, floor-random], comm: confident}
sweep:
  mcts.simulations: [30, 125, 500, 2000]
