# Every policy that needs no model under one strategy, and our best pair.
version: 1
suite: household
episodes: 300
baseline: greedy
arms:
  greedy: {team: [greedy, greedy], comm: confident}
  pce: {team: [pce, pce], comm: confident}
  pce with search: {team: [pce, pce], comm: confident, set: {pce.gain: search}}
  mcts: {team: [mcts, mcts], comm: confident}
  mcts with voi: {team: [mcts, mcts], comm: voi}
  floor-nearest: {team: [floor-nearest, floor-nearest], comm: confident}
  floor-random: {team: [floor-random, floor-random], comm: confident}
  oracle: {team: [oracle, oracle], comm: silent}
