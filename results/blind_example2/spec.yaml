format: 1
name: blind_example2
description: 'Second paper, Example 2 (Figure 4): noise on the measurements'
seed: 2
trials: 100
problem: network
data: {generator: sparse_network, nodes: 5, links: 7, samples: 50, order: 2, jumps: 2,
  noise: 0.1}
methods:
- {heuristic: reweighted_global, prune: false, label: Algorithm 1 unpruned}
- {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
- {heuristic: reweighted, prune: false, noise_bound: 0.03, label: Algorithm 2 tight}
- {heuristic: reweighted, label: Algorithm 2}
points:
- {methods.standardize: false, methods.jump_penalty: paper}
- {methods.standardize: false, methods.jump_penalty: 0.5}
- {methods.standardize: false, methods.jump_penalty: 50}
- {methods.standardize: true, methods.jump_penalty: paper}
- {methods.standardize: true, methods.jump_penalty: 0.1}
- {methods.standardize: true, methods.jump_penalty: 0.5}
- {methods.standardize: true, methods.jump_penalty: 2.5}
figures:
- kind: graphs
  name: figure4
  where: {methods.standardize: true, methods.jump_penalty: 0.5}
  caption: The first trial
- kind: inputs
  name: inputs
  where: {methods.standardize: true, methods.jump_penalty: 0.5}
  only: [Algorithm 2]
tables:
- name: recovery
  where: {methods.standardize: true, methods.jump_penalty: 0.5}
  value: [exact, ppv, sensitivity, pfe_percent, event_ppv, event_sensitivity]
quick: {trials: 3}
