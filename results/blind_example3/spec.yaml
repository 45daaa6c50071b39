format: 1
name: blind_example3
description: 'Second paper, Example 3 (Figures 5 and 6): a sparse graph among weak
  links'
seed: 3
trials: 100
problem: network
data: {generator: sparse_network, nodes: 5, links: 7, samples: 50, order: 2, jumps: 2,
  noise: 0, weak: 0.12}
methods:
- {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
- {heuristic: group_lasso, prune: false, label: Group lasso unpruned}
points:
- {methods.standardize: false, methods.jump_penalty: paper}
- {methods.standardize: false, methods.jump_penalty: 0.5}
- {methods.standardize: false, methods.jump_penalty: 50}
- {methods.standardize: true, methods.jump_penalty: paper}
- {methods.standardize: true, methods.jump_penalty: 0.1}
- {methods.standardize: true, methods.jump_penalty: 0.5}
- {methods.standardize: true, methods.jump_penalty: 2.5}
sweep:
  methods.noise_bound: [0.015, 0.1]
figures:
- kind: graphs
  name: figure6
  where: {methods.standardize: true, methods.jump_penalty: 0.5, methods.noise_bound: 0.015}
  caption: Figures 5 and 6, at about the paper's PFE
- kind: graphs
  name: figure6_loose
  where: {methods.standardize: true, methods.jump_penalty: 0.5, methods.noise_bound: 0.1}
  caption: The same with a looser bound
tables:
- name: recovery
  value: [exact, links, false_links, sensitivity, pfe_percent]
  bold: false
quick: {trials: 3}
