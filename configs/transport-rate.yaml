# How much is delivered when time is short? One greedy agent delivers about half, as in TDW-MAT.
version: 1
suite: transport
episodes: 200
set: {rules.max_steps: 70}
baseline: greedy alone
arms:
  greedy alone: {team: [greedy], comm: silent}
  greedy: {team: [greedy, greedy], comm: confident}
  pce alone: {team: [pce], comm: silent}
  pce: {team: [pce, pce], comm: confident}
  floor-nearest: {team: [floor-nearest, floor-nearest], comm: confident}
  floor-random: {team: [floor-random, floor-random], comm: confident}
  oracle: {team: [oracle, oracle], comm: silent}
