# Every policy that needs no model, with the same strategy on both sides.
version: 1
suite: household
episodes: 200
baseline: greedy
arms:
  greedy: {team: [greedy, greedy], comm: silent}
  pce: {team: [pce, pce], comm: silent}
  pce with search: {team: [pce, pce], comm: silent, set: {pce.gain: search}}
  mcts: {team: [mcts, mcts], comm: silent}
  oracle: {team: [oracle, oracle], comm: silent}
