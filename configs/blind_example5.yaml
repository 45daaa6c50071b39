extends: _lambda_grid
name: blind_example5
description: "Second paper, Example 5 (Figure 8, Table III): yeast, over a grid of settings"
data: {dataset: irma}
methods:
  - {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
  - {heuristic: group_lasso, prune: false, label: Group lasso unpruned}
  - {heuristic: cols, max_parents: 1, label: COLS}
sweep:
  methods.same_time: [false, true]
  methods.order: [1, 2, 3]
  methods.noise_bound: [null, 0.001, 0.002, 0.004]
quick:
  sweep: {methods.same_time: [false], methods.order: [1], methods.noise_bound: [0.002]}
figures:
  - {kind: graphs, name: figure8, where: {methods.standardize: true, methods.jump_penalty: 0.5}}
tables:
  - name: table3
    caption: Table III in every setting, without direction
    columns: method
    value: [ppv_undirected, sensitivity_undirected]
    digits: 2
    bold: false
