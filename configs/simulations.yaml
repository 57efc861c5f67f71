# What a larger search buys.
version: 1
suite: household
episodes: 200
baseline: greedy
arms:
  greedy: {team: [greedy, greedy], comm: silent}
  mcts: {team: [mcts, mcts], comm: silent}
sweep:
  mcts.simulations: [20, 100, 500, 2000]
