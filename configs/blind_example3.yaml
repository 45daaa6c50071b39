extends: blind_example2
name: blind_example3
description: "Second paper, Example 3 (Figures 5 and 6): a sparse graph among weak links"
seed: 3
data: {noise: 0, weak: 0.12}
methods:
  - {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
  - {heuristic: group_lasso, prune: false, label: Group lasso unpruned}
# The first bound gives about the fitting error that the paper reports, 0.38%.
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
  - {name: recovery, value: [exact, links, false_links, sensitivity, pfe_percent], bold: false}
