# What does each stage add to the belief reasoner, when it decides for itself when to talk?
version: 1
suite: household
episodes: 500
baseline: pce
arms:
  pce: {team: [pce, pce], comm: policy}
  no Planner: {team: [pce, pce], comm: policy, set: {pce.planner: false}}
  no Composer: {team: [pce, pce], comm: policy, set: {pce.composer: false}}
  no Evaluator: {team: [pce, pce], comm: policy, set: {pce.evaluator: false}}
  silent: {team: [pce, pce], comm: silent}
  greedy: {team: [greedy, greedy], comm: confident}
  floor-nearest: {team: [floor-nearest, floor-nearest], comm: confident}
  floor-random: {team: [floor-random, floor-random], comm: confident}
