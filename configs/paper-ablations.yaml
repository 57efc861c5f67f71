# The paper's ablations. Add --model NAME, and --scenario with the C-WAH test file if you have it.
version: 1
suite: household
episodes: 10
baseline: pce
set:
  rules.briefing: rooms
  closable: cwah
  llm.order: chronological
  llm.talk: text
  llm.fallback: wait
  llm.routine: false
  pce.reasoner: llm
  pce.scores: grades
arms:
  pce: {team: [pce, pce], comm: policy}
  no Planner: {team: [pce, pce], comm: policy, set: {pce.planner: false}}
  no Composer: {team: [pce, pce], comm: policy, set: {pce.composer: false}}
  no Evaluator: {team: [pce, pce], comm: policy, set: {pce.evaluator: false}}
  Planner alone: {team: [pce, pce], comm: policy, set: {pce.composer: false, pce.evaluator: false}}
  physical actions only: {team: [pce, pce], comm: silent}
  floor-nearest: {team: [floor-nearest, floor-nearest], comm: silent}
  floor-random: {team: [floor-random, floor-random], comm: silent}
notes:
  - "Departures from the paper: a grid and not Unity, so steps cannot be set beside its figures."
  - As in C-WAH, agents are told the rooms and find the furniture for themselves. They also know the floor plan.
  - In a C-WAH file, only its seven classes of container have doors. A generated house keeps all of its own.
  - The prompts are our own. They give the chances and distances that a rule-based agent has, to both methods alike.
  - The Evaluator's three grades from 1 to 5 follow reports of the paper. Combining them as L*G - C is our reading.
  - Options come from the agent's memory of what it saw; where only one is left, no model is asked.
  - A reply that is unusable after one repair makes the agent wait a step.
