# How many messages may be lost before talk stops paying?
version: 1
suite: informed
episodes: 150
baseline: silent
arms:
  silent: {team: [greedy, greedy], comm: silent}
  always: {team: [greedy, greedy], comm: always}
  voi: {team: [greedy, greedy], comm: voi}
sweep:
  channel.loss: [0, 0.4, 0.8]
