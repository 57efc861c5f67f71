# The standard score of a strategy: 0 is silence and 1 is telepathy. Name yours with --comm.
# Any change to the tasks, the team or the seeds needs a new version of the benchmark.
version: 1
benchmark: {name: talk-benchmark, version: 1}
episodes: 100
seed: 0
team: [greedy, greedy]
comm: [always, confident, voi]
suite:
  helper: {}
  visitor: {}
  unequal: {}
  heavy: {}
  visitor-narrow: {suite: visitor, set: {channel.max_chars: 120}}
  helper-lossy: {suite: helper, set: {channel.loss: 0.3}}
  heavy-delayed: {suite: heavy, set: {channel.delay: 5}}
  helper-trio: {suite: helper, set: {team_size: 3}}
