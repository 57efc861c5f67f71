# Does the Composer earn its place where agents need each other?
version: 1
suite: [helper, visitor, unequal, heavy]
episodes: 500
baseline: pce
arms:
  pce: {team: [pce, pce], comm: policy}
  no Composer: {team: [pce, pce], comm: policy, set: {pce.composer: false}}
  greedy: {team: [greedy, greedy], comm: voi}
