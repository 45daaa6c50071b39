format: 1
name: blind_white_noise
description: False links that the network methods find in 22 independent white noises
seed: 4
trials: 20
problem: network
data: {generator: sparse_network, nodes: 22, links: 0, samples: 250, jumps: 0, disturbance: 1}
methods:
- {heuristic: reweighted, label: Algorithm 2}
- {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
sweep:
  data.samples: [50, 250]
tables:
- name: false_links
  value: [false_links, events]
  errors: true
