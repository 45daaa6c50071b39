extends: _one_output
name: leaders_fig4_cvxpy
description: "Figure 4 where fits are perfect: rounding the analytic centre, or Clarabel's own point"
trials: 60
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
  - {name: jaccard, columns: methods.solver, value: jaccard, digits: 2, errors: true, bold: false}
quick: {trials: 2, sweep: {domain.radius: [1.0]}}
