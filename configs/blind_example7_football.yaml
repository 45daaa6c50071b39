extends: _lambda_grid
name: blind_example7_football
description: "Second paper, Example 7 on tracked football players, over a grid of settings"
data: {dataset: football, without: [ball]}
methods:
  - {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
  - {heuristic: cols, max_parents: 1, label: COLS}
sweep:
  methods.difference: [false, true]
  methods.stride: [2, 4]
  methods.order: [1, 2]
quick:
  sweep: {methods.difference: [true], methods.stride: [4], methods.order: [1]}
figures:
  - kind: graphs
    name: figure10
    matrix: true
    where: {methods.standardize: true, methods.jump_penalty: 0.5}
    caption: Teammates are in the diagonal blocks, and opponents in the other two.
tables:
  - {name: teams, columns: method, value: [links, across_teams], bold: false}
