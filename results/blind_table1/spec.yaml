format: 1
name: blind_table1
description: 'Second paper, Table I: the run times of its two algorithms, with both
  solvers'
seed: 1
trials: 25
problem: network
data: {generator: sparse_network, nodes: 5, links: 7, samples: 50, order: 2, jumps: 2}
methods:
- {heuristic: reweighted_global, prune: false, noise_bound: 0, label: Algorithm 1}
- {heuristic: reweighted, prune: false, noise_bound: 0, label: Algorithm 2}
sweep:
  methods.solver: [auto, cvxpy]
tables:
- {name: table1, rows: methods.solver, columns: method, value: seconds, errors: true}
