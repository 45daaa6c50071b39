format: 1
name: blind_example2
description: 'Second paper, Example 2 (Figure 4): noise on the measurements'
seed: 2
trials: 100
problem: network
data: {generator: sparse_network, nodes: 5, links: 7, samples: 50, order: 2, jumps: 2,
  noise: 0.1}
methods:
- {heuristic: reweighted_global, label: Algorithm 1}
- {heuristic: reweighted, label: Algorithm 2}
- {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
- {heuristic: reweighted, prune: false, noise_bound: 0.03, label: Algorithm 2 tight}
- {heuristic: cols, label: COLS}
- {heuristic: auto, label: auto}
sweep:
  data.noise: [0.01, 0.03, 0.1]
figures:
- kind: graphs
  name: figure4
  where: {data.noise: 0.1}
  caption: The first trial at 10% noise
- kind: inputs
  name: inputs
  where: {data.noise: 0.1}
  only: [Algorithm 2]
- {name: exact, x: data.noise, y: exact, log_x: true}
tables:
- name: recovery
  value: [exact, ppv, sensitivity, pfe_percent, event_ppv, event_sensitivity]
