format: 1
name: blind_example3
description: 'Second paper, Example 3 (Figures 5 and 6): a sparse graph among weak
  links'
seed: 3
trials: 100
problem: network
data: {generator: sparse_network, nodes: 5, links: 7, samples: 50, order: 2, jumps: 2,
  weak: 0.12}
methods:
- {heuristic: reweighted, label: Algorithm 2}
- {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
- {heuristic: group_lasso, prune: false, label: Group lasso unpruned}
sweep:
  methods.noise_bound: [0.015, 0.05, 0.1, 0.2]
figures:
- kind: graphs
  name: figure6
  where: {methods.noise_bound: 0.015}
  caption: At the paper's PFE
- kind: graphs
  name: figure6_loose
  where: {methods.noise_bound: 0.1}
  caption: A looser bound
- {name: weak_links, x: methods.noise_bound, y: false_links, y_label: Weak links kept}
tables:
- name: recovery
  value: [exact, links, false_links, sensitivity, pfe_percent]
