version: 1
suite: household
episodes: 2
set: {rules.max_steps: 12, mcts.simulations: 30, voi.worlds: 16}
arms:
  greedy: {team: [greedy, greedy], comm: always}
  search: {team: [mcts, pce], comm: voi}
  mine: {team: ["mine.py:Nearest", "mine.py:Steady"]}
  model: {team: [pce, greedy], set: {agents.0.llm.model: scripted, llm.cache_dir: cache}}
