# The rivals' first step with a small local model. Talk is free, so it holds a whole discussion.
# Add --model NAME --base-url URL.
version: 1
scenario: ../examples/flat.yaml
set:
  goal: ["on(plate, table)", "on(juice, table)"]
  rules.max_steps: 1
  channel.cost: 0
  channel.rounds: 12
  llm.seed: 0
  llm.timeout: 900
arms:
  organized: {team: [organized, organized]}
  capo: {team: [capo, capo]}
  reveca: {team: [reveca, reveca]}
  cots: {team: [cots, cots]}
