# A helper may only ask yes/no questions about the goal, at the default cost. Which should it ask?
version: 1
suite: helper
episodes: 500
baseline: ask
set: {channel.kinds: [question, answer], ask.steps_per_bit: 0}
arms:
  ask: {team: [greedy, greedy], comm: ask}
  one step: {team: [greedy, greedy], comm: ask, set: {ask.depth: 1}}
  random: {team: [greedy, greedy], comm: ask, set: {ask.questions: random}}
  silent: {team: [greedy, greedy], comm: silent}
