# What a small local model makes of a small task. Add --model NAME --base-url URL.
version: 1
scenario: ../examples/flat.yaml
repeats: 4
baseline: belief
set:
  goal: ["on(plate, table)", "on(juice, table)"]
  rules.max_steps: 60
  llm.order: chronological
  llm.prompts: brief
  llm.seed: 0
  llm.timeout: 900
arms:
  belief: {team: [pce, pce], set: {pce.reasoner: belief}}
  random: {team: [random, random]}
  llm: {team: [pce, pce], set: {pce.reasoner: llm}}
  grounded: {team: [pce, pce], set: {pce.reasoner: grounded}}
  coela: {team: [coela, coela]}
