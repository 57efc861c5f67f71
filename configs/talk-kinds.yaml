# Which kinds of claim are worth their time?
version: 1
suite: informed
episodes: 150
baseline: silent
arms:
  silent: {team: [greedy, greedy], comm: silent}
  always: {team: [greedy, greedy], comm: always}
  voi: {team: [greedy, greedy], comm: voi}
sweep:
  channel.kinds: [at, searched, at intent, all]
