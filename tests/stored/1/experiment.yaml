version: 1
scenario: scenario.yaml
baseline: talking
set: {belief.prior: prior.yaml}
arms:
  talking: {team: [greedy, greedy], comm: always}
  silent: {team: [greedy, greedy], comm: silent}
notes: [A stored sample.]
