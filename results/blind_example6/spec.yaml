format: 1
name: blind_example6
description: 'Second paper, Example 6 (Figure 9): E. coli promoters, over a grid of
  settings'
seed: 0
trials: 1
problem: network
data: {dataset: diauxic}
methods:
- {heuristic: reweighted, label: Algorithm 2}
- {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
- {heuristic: group_lasso, prune: false, label: Group lasso unpruned}
- {heuristic: cols, max_parents: 1, label: COLS}
sweep:
  methods.same_time: [false, true]
  methods.order: [1, 2, 3]
  methods.noise_bound: [null, 0.02, 0.04, 0.08]
figures:
- {kind: graphs, name: figure9, caption: Colours are the two groups of genes}
- kind: events
  name: events
  only: [Algorithm 2, Algorithm 2 unpruned]
tables:
- name: split
  columns: [method]
  value: [links, links_across_teams]
