# Does talk pay more in a larger team?
version: 1
suite: household
episodes: 100
baseline: silent
arms:
  silent: {team: [greedy, greedy], comm: silent}
  always: {team: [greedy, greedy], comm: always}
  voi: {team: [greedy, greedy], comm: voi}
sweep:
  team_size: [2, 3, 4, 6]
