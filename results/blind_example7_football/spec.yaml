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
- {heuristic: reweighted, label: Algorithm 2}
- {heuristic: cols, max_parents: 1, label: COLS}
sweep:
  methods.difference: [false, true]
  methods.stride: [1, 4]
  methods.order: [1, 2, 3]
figures:
- {kind: graphs, name: figure10, caption: Colours are the teams}
tables:
- name: teams
  columns: [method]
  value: [links, across_teams]
quick:
  sweep:
    methods.difference: [false, true]
    methods.stride: [4]
    methods.order: [1]
