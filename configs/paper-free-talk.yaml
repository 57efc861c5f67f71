# The experiment paper with talk at no cost, to show how much of a ranking is the price of talk.
# It needs --model NAME.
version: 1
suite: household
episodes: 10
baseline: coela
alone: alone
forecast: true
set:
  rules.briefing: rooms
  closable: cwah
  channel.cost: 0
  channel.rounds: 12
  llm.order: chronological
  llm.talk: text
  llm.fallback: wait
  llm.routine: false
  pce.reasoner: llm
  pce.scores: grades
arms:
  coela: {team: [coela, coela], comm: policy}
  pce: {team: [pce, pce], comm: policy}
  reveca: {team: [reveca, reveca], comm: policy}
  capo: {team: [capo, capo], comm: policy}
  cots: {team: [cots, cots], comm: policy}
  floor-nearest: {team: [floor-nearest, floor-nearest], comm: silent}
  floor-random: {team: [floor-random, floor-random], comm: silent}
  alone: {team: [greedy], comm: silent}
reported:
  4o mini: {pce: 42.76, reveca: 46.80, coela: 60.40, capo: 60.82, cots: 64.00}
  OSS: {pce: 49.60, reveca: 53.86, coela: 72.72, capo: 68.34, cots: 65.26}
  Gemma: {pce: 59.20, reveca: 62.56, coela: 77.20, capo: 75.88, cots: 72.32}
  Msgs: {pce: 1.70, reveca: 6.00, coela: 9.88, capo: 8.72, cots: 10.24}
notes:
  - >-
    The reported figures are the paper's on C-WAH in Unity: steps with GPT-4o mini, GPT-OSS 20B and Gemma3 4B, and messages.
    We have them second-hand. This is a grid, so compare the order of the methods and not their steps.
  - Messages take no time, and a whole discussion fits between two steps. In the experiment paper, each takes a step.
  - The agent alone is greedy, which asks no model, so that all methods are measured against the same steps.
  - reveca sends typed claims, and the other methods words. Rules read those words into the listener's belief, as far as they can.
  - As in C-WAH, agents are told the rooms and find the furniture for themselves. They also know the floor plan.
  - In a C-WAH file, only its seven classes of container have doors. A generated house keeps all of its own.
  - The prompts are our own. They give the chances and distances that a rule-based agent has, to all methods alike, except where reveca's description withholds them.
  - The Evaluator's three grades from 1 to 5 follow reports of the paper. Combining them as L*G - C is our reading.
  - Options come from the agent's memory of what it saw; where only one is left, no model is asked.
  - A reply that is unusable after one repair makes the agent wait a step.
