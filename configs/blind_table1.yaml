extends: _five_nodes
name: blind_table1
description: "Second paper, Table I: the run times of its two algorithms, with both solvers"
trials: 25
methods:
  - {heuristic: reweighted_global, prune: false, noise_bound: 0, label: Algorithm 1}
  - {heuristic: reweighted, prune: false, noise_bound: 0, label: Algorithm 2}
sweep:
  methods.solver: [auto, cvxpy]
tables:
  - {name: table1, rows: methods.solver, columns: method, value: seconds, errors: true}
