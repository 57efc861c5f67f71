# How sure should an agent be before it speaks, when looks can miss?
version: 1
suite: noisy
episodes: 150
baseline: silent
arms:
  silent: {team: [greedy, greedy], comm: silent}
  always: {team: [greedy, greedy], comm: always}
  voi: {team: [greedy, greedy], comm: voi}
sweep:
  channel.min_confidence: [0.5, 0.9, 0.99]
