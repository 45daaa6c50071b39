format: 1
name: blind_example5
description: 'Second paper, Example 5 (Figure 8, Table III): yeast, over a grid of
  settings'
seed: 0
trials: 1
problem: network
data: {dataset: irma}
methods:
- {heuristic: reweighted, label: Algorithm 2}
- {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
- {heuristic: group_lasso, prune: false, label: Group lasso unpruned}
- {heuristic: cols, max_parents: 1, label: COLS}
sweep:
  methods.same_time: [false, true]
  methods.order: [1, 2, 3]
  methods.noise_bound: [null, 0.001, 0.002, 0.004]
figures:
- {kind: graphs, name: figure8}
tables:
- name: table3
  caption: Table III in every setting, without direction
  columns: [method]
  value: [ppv_undirected, sensitivity_undirected]
  digits: 2
