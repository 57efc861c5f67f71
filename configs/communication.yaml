# Does talk pay? The same pair under each strategy, between one agent alone and the ceilings.
version: 1
suite: household
episodes: 300
seed: 0
baseline: silent
arms:
  silent: {team: [greedy, greedy], comm: silent}
  always: {team: [greedy, greedy], comm: always}
  confident: {team: [greedy, greedy], comm: confident}
  telepathy: {team: [greedy, greedy], comm: telepathy}
  oracle: {team: [oracle, oracle], comm: silent}
  alone: {team: [greedy], comm: silent}
