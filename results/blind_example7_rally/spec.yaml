format: 1
name: blind_example7_rally
description: Second paper, Example 7 on a simulated doubles rally
seed: 7
trials: 30
problem: network
data: {generator: doubles_rally, samples: 230}
methods:
- {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
- {heuristic: cols, label: COLS}
points:
- {methods.standardize: false, methods.jump_penalty: paper}
- {methods.standardize: false, methods.jump_penalty: 0.5}
- {methods.standardize: false, methods.jump_penalty: 50}
- {methods.standardize: true, methods.jump_penalty: paper}
- {methods.standardize: true, methods.jump_penalty: 0.1}
- {methods.standardize: true, methods.jump_penalty: 0.5}
- {methods.standardize: true, methods.jump_penalty: 2.5}
sweep:
  data.inertia: [0.0, 0.8]
figures:
- kind: graphs
  name: figure10
  where: {methods.standardize: true, methods.jump_penalty: 0.5, data.inertia: 0.0}
  caption: A simulated rally
tables:
- name: teams
  caption: Simulated rallies
  value: [across_teams, exact, ppv, sensitivity]
  bold: false
quick: {trials: 2}
