# How good must the channel be? In `informed`, one agent knows where things are and can tell.
version: 1
suite: informed
episodes: 100
seed: 0
baseline: silent
arms:
  silent: {team: [greedy, greedy], comm: silent}
  always: {team: [greedy, greedy], comm: always}
  confident: {team: [greedy, greedy], comm: confident}
sweep:
  channel.cost: [0, 1, 3]
  channel.loss: [0, 0.5]
