extends: leaders_fig4_cvxpy
name: leaders_fig8_cvxpy
description: "Figure 8 where fits are perfect: rounding the analytic centre, or Clarabel's own point"
trials: 20
problem: shared
data: {signals: 30}
methods:
  - {heuristic: one_shot, label: C-One-shot}
  - {heuristic: one_shot, voting: true, label: D-One-shot}
  - {heuristic: iterative_rounding, label: C-Iterative Rounding}
  - {heuristic: iterative_rounding, voting: true, label: D-Iterative Rounding}
