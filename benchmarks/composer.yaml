# The two comparisons of teamwork-ablations that need the most scenarios.
version: 1
suite: [helper, visitor, unequal, heavy]
episodes: 500
baseline: pce
arms:
  pce: {team: [pce, pce], comm: policy}
  no Composer: {team: [pce, pce], comm: policy, set: {pce.composer: false}}
  voi: {team: [greedy, greedy], comm: voi}
