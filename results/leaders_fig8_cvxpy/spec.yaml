format: 1
name: leaders_fig8_cvxpy
description: 'Figure 8 where fits are perfect: rounding the analytic centre, or Clarabel''s
  own point'
seed: 1
trials: 20
problem: shared
data: {generator: leader_follower, signals: 30, leaders: 4, samples: 30, order: 2,
  snr_db: 20}
domain: {type: ball, radius: 0.5}
methods:
- {heuristic: one_shot, label: C-One-shot}
- {heuristic: one_shot, voting: true, label: D-One-shot}
- {heuristic: iterative_rounding, label: C-Iterative Rounding}
- {heuristic: iterative_rounding, voting: true, label: D-Iterative Rounding}
points:
- {methods.solver: splitting, methods.analytic_center: true}
- {methods.solver: cvxpy, methods.analytic_center: false}
sweep:
  domain.radius: [1.0, 2.0]
tables:
- {name: jaccard, columns: methods.solver, value: jaccard, digits: 2, errors: true,
  bold: false}
quick:
  trials: 2
  sweep:
    domain.radius: [1.0]
