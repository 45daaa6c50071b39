extends: _lambda_grid
name: blind_example6
description: "Second paper, Example 6 (Figure 9): E. coli promoters, over a grid of settings"
data: {dataset: diauxic}
methods:
  - {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
  - {heuristic: group_lasso, prune: false, label: Group lasso unpruned}
  # A gene has three others in its group.
  - {heuristic: cols, max_parents: 1, label: "COLS, 1 parent"}
  - {heuristic: cols, max_parents: 2, label: "COLS, 2 parents"}
  - {heuristic: cols, max_parents: 3, label: "COLS, 3 parents"}
# A bound of 0.04 gives the fitting error that the paper reports, 4%.
sweep:
  methods.same_time: [false, true]
  methods.order: [1, 2, 3]
  methods.noise_bound: [null, 0.02, 0.04, 0.08]
quick:
  sweep: {methods.same_time: [false], methods.order: [1], methods.noise_bound: [0.04]}
figures:
  - kind: graphs
    name: figure9
    where: {methods.standardize: true, methods.jump_penalty: 0.5}
    separate_teams: true
    caption: Colours are the two groups of genes
tables:
  - {name: split, columns: method, value: links_across_teams, bold: false}
