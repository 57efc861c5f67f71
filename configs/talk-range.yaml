# How far must a voice carry? Numbers are metres.
version: 1
suite: informed
episodes: 150
baseline: silent
arms:
  silent: {team: [greedy, greedy], comm: silent}
  always: {team: [greedy, greedy], comm: always}
  voi: {team: [greedy, greedy], comm: voi}
sweep:
  channel.range: [room, 8, house]
