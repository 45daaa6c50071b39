format: 1
name: leaders_table1
description: 'First paper, Table I: run times of the heuristics at R = 0.5, on both
  solvers'
seed: 1
trials: 100
problem: single
data: {generator: leader_follower, signals: 31, leaders: 4, samples: 30, order: 2,
  snr_db: 20}
domain: {type: ball, radius: 0.5}
methods:
- {heuristic: one_shot, label: One-shot}
- {heuristic: iterative_rounding, label: Iterative Rounding}
- {heuristic: rollout, label: Rollout}
- {heuristic: csmp, label: CSMP}
sweep:
  methods.solver: [cvxpy, splitting]
tables:
- {name: table1, rows: methods.solver, columns: method, value: seconds, caption: 'Seconds
    a trial. Polishing, and so CSMP, never uses the solver.'}
- {name: jaccard, rows: methods.solver, columns: method, value: jaccard, errors: true}
