# Does a policy work with partners unlike itself? `pce+silent` has a mute greedy partner.
version: 1
suite: household
episodes: 200
seed: 0
baseline: greedy+greedy
arms:
  greedy+greedy: {team: [greedy, greedy], comm: confident}
  pce+pce: {team: [pce, pce], comm: confident}
  greedy+pce: {team: [greedy, pce], comm: confident}
  pce+greedy: {team: [pce, greedy], comm: confident}
  mcts+mcts: {team: [mcts, mcts], comm: confident}
  mcts+greedy: {team: [mcts, greedy], comm: confident}
  mcts+pce: {team: [mcts, pce], comm: confident}
  pce+silent:
    team: [{policy: pce, comm: confident}, {policy: greedy, comm: silent}]
  pce+random:
    team: [{policy: pce, comm: confident}, {policy: random, comm: silent}]
  greedy alone: {team: [greedy], comm: silent}
  pce alone: {team: [pce], comm: silent}
