# How much of the gain from typed claims is left when agents say the same things in words?
version: 1
suite: [informed, visitor]
episodes: 200
baseline: silent
arms:
  silent: {team: [greedy, greedy], comm: silent}
  claims: {team: [greedy, greedy], comm: voi}
  words: {team: [greedy, greedy], comm: voi, set: {talk.speak: words, talk.reader: rules}}
