# How many steps may a message cost before talk stops paying?
version: 1
suite: informed
episodes: 150
baseline: silent
arms:
  silent: {team: [greedy, greedy], comm: silent}
  always: {team: [greedy, greedy], comm: always}
  voi: {team: [greedy, greedy], comm: voi}
sweep:
  channel.cost: [0, 1, 2, 4]
