format: 1
name: blind_example7_rally
description: Second paper, Example 7 on a simulated doubles rally
seed: 7
trials: 30
problem: network
data: {generator: doubles_rally, samples: 230}
methods:
- {heuristic: reweighted, label: Algorithm 2}
- {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
- {heuristic: cols, label: COLS}
- {heuristic: auto, label: auto}
sweep:
  data.inertia: [0.0, 0.5, 0.8]
figures:
- kind: graphs
  name: figure10
  where: {data.inertia: 0.0}
  caption: A simulated rally
tables:
- name: teams
  caption: Simulated rallies
  value: [across_teams, exact, ppv, sensitivity]
