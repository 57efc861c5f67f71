# Every policy that needs no model, with the same strategy on both sides.
version: 1
suite: household
episodes: 400
baseline: greedy
arms:
  greedy: {team: [greedy, greedy], comm: confident}
  pce: {team: [pce, pce], comm: confident}
  pce with search: {team: [pce, pce], comm: confident, set: {pce.gain: search}}
  mcts: {team: [mcts, mcts], comm: confident}
  oracle: {team: [oracle, oracle], comm: silent}
