# The ablation that needs the most scenarios. Report it with the folder of `teamwork`, for voi.
version: 1
suite: [helper, visitor, unequal, heavy]
episodes: 500
baseline: pce
arms:
  pce: {team: [pce, pce], comm: policy}
  no Composer: {team: [pce, pce], comm: policy, set: {pce.composer: false}}
