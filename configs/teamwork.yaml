# How much is there to gain by talk where agents need each other, and how much of it does voi get?
version: 1
suite: [unknown, helper, visitor, unequal, heavy]
episodes: 500
baseline: silent
arms:
  silent: {team: [greedy, greedy], comm: silent}
  voi: {team: [greedy, greedy], comm: voi}
  telepathy: {team: [greedy, greedy], comm: telepathy}
  oracle: {team: [oracle, oracle]}
