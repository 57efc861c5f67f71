# Do well-chosen questions pay? One agent knows where things are, and only questions and answers pass.
version: 1
suite: informed
episodes: 500
seed: 0
baseline: ask
set: {channel.kinds: [question, answer], channel.cost: 0}
arms:
  ask: {team: [greedy, greedy], comm: ask}
  random: {team: [greedy, greedy], comm: ask, set: {ask.questions: random}}
  matched: {team: [greedy, greedy], comm: ask, set: {ask.questions: matched}}
  silent: {team: [greedy, greedy], comm: silent}
