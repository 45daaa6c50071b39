format: 1
name: leaders_fig4_cvxpy
description: 'Figure 4 where fits are perfect: rounding the analytic centre, or Clarabel''s
  own point'
seed: 1
trials: 60
problem: single
data: {generator: leader_follower, signals: 31, leaders: 4, samples: 30, order: 2,
  snr_db: 20}
domain: {type: ball, radius: 0.5}
methods:
- {heuristic: one_shot, label: One-shot}
- {heuristic: iterative_rounding, label: Iterative Rounding}
- {heuristic: rollout, label: Rollout}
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
