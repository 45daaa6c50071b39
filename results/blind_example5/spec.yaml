format: 1
name: blind_example5
description: 'Second paper, Example 5 (Figure 8, Table III): yeast, over a grid of
  settings'
seed: 0
trials: 1
problem: network
data: {dataset: irma}
methods:
- {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
- {heuristic: group_lasso, prune: false, label: Group lasso unpruned}
- {heuristic: cols, max_parents: 1, label: COLS}
points:
- {methods.standardize: false, methods.jump_penalty: paper}
- {methods.standardize: false, methods.jump_penalty: 0.5}
- {methods.standardize: false, methods.jump_penalty: 50}
- {methods.standardize: true, methods.jump_penalty: paper}
- {methods.standardize: true, methods.jump_penalty: 0.1}
- {methods.standardize: true, methods.jump_penalty: 0.5}
- {methods.standardize: true, methods.jump_penalty: 2.5}
sweep:
  methods.same_time: [false, true]
  methods.order: [1, 2, 3]
  methods.noise_bound: [null, 0.001, 0.002, 0.004]
figures:
- kind: graphs
  name: figure8
  where: {methods.standardize: true, methods.jump_penalty: 0.5}
tables:
- name: table3
  caption: Table III in every setting, without direction
  columns: method
  value: [ppv_undirected, sensitivity_undirected]
  digits: 2
  bold: false
quick:
  sweep:
    methods.same_time: [false]
    methods.order: [1]
    methods.noise_bound: [0.002]
