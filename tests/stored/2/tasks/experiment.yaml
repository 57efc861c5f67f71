version: 1
benchmark: {name: stored, version: 1}
suite:
  household: {}
  lossy: {suite: household, set: {channel.loss: 0.5}}
episodes: 1
team: [greedy, greedy]
comm: always
