format: 1
name: blind_example7_football
description: Second paper, Example 7 on tracked football players, over a grid of settings
seed: 0
trials: 1
problem: network
data:
  dataset: football
  without: [ball]
methods:
- {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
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
  methods.difference: [false, true]
  methods.stride: [2, 4]
  methods.order: [1, 2]
figures:
- kind: graphs
  name: figure10
  matrix: true
  where: {methods.standardize: true, methods.jump_penalty: 0.5}
  caption: Teammates are in the diagonal blocks, and opponents in the other two.
tables:
- name: teams
  columns: method
  value: [links, across_teams]
  bold: false
quick:
  sweep:
    methods.difference: [true]
    methods.stride: [4]
    methods.order: [1]
