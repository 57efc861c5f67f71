# What does each stage of pce add where agents need each other, and how do other planners compare?
version: 1
suite: [helper, visitor, unequal, heavy]
episodes: 50
baseline: pce
arms:
  pce: {team: [pce, pce], comm: policy}
  no Planner: {team: [pce, pce], comm: policy, set: {pce.planner: false}}
  no Composer: {team: [pce, pce], comm: policy, set: {pce.composer: false}}
  no Evaluator: {team: [pce, pce], comm: policy, set: {pce.evaluator: false}}
  paper's utility: {team: [pce, pce], comm: policy, set: {pce.utility: paper}}
  mcts: {team: [mcts, mcts], comm: voi}
  greedy: {team: [greedy, greedy], comm: voi}
  floor-nearest: {team: [floor-nearest, floor-nearest], comm: confident}
  floor-random: {team: [floor-random, floor-random], comm: confident}
