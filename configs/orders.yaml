# Does the order of a prompt's facts change how a team plays? Add --model NAME.
version: 1
suite: household
episodes: 30
baseline: chronological
arms:
  chronological: {team: [pce, pce], set: {llm.order: chronological}}
  edges: {team: [pce, pce], set: {llm.order: edges}}
  middle: {team: [pce, pce], set: {llm.order: middle}}
  shuffled: {team: [pce, pce], set: {llm.order: shuffled}}
