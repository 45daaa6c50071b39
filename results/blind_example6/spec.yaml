format: 1
name: blind_example6
description: 'Second paper, Example 6 (Figure 9): E. coli promoters, over a grid of
  settings'
seed: 0
trials: 1
problem: network
data: {dataset: diauxic}
methods:
- {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
- {heuristic: group_lasso, prune: false, label: Group lasso unpruned}
- {heuristic: cols, max_parents: 1, label: 'COLS, 1 parent'}
- {heuristic: cols, max_parents: 2, label: 'COLS, 2 parents'}
- {heuristic: cols, max_parents: 3, label: 'COLS, 3 parents'}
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
  methods.noise_bound: [null, 0.02, 0.04, 0.08]
figures:
- kind: graphs
  name: figure9
  where: {methods.standardize: true, methods.jump_penalty: 0.5}
  separate_teams: true
  caption: Colours are the two groups of genes
tables:
- {name: split, columns: method, value: links_across_teams, bold: false}
quick:
  sweep:
    methods.same_time: [false]
    methods.order: [1]
    methods.noise_bound: [0.04]
