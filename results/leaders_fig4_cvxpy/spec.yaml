format: 1
name: leaders_fig4_cvxpy
description: First paper, Figure 4 again, with the heuristics on an interior-point
  solver like its CVX
seed: 1
trials: 100
problem: single
data: {generator: leader_follower, signals: 31, leaders: 4, samples: 30, order: 2,
  snr_db: 20}
domain: {type: ball, radius: 0.5}
methods:
- {heuristic: one_shot, solver: cvxpy, label: One-shot}
- {heuristic: iterative_rounding, solver: cvxpy, label: Iterative Rounding}
- {heuristic: rollout, solver: cvxpy, label: Rollout}
- {heuristic: csmp, label: CSMP}
- {heuristic: swap, label: Swap}
- {heuristic: exact, label: Exact}
sweep:
  domain.radius: [0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0]
figures:
- {name: figure4, x: domain.radius, y: jaccard, x_label: Domain radius R, caption: 'Leaders
    found for one output, with the heuristics'' relaxations solved by Clarabel.'}
tables:
- name: jaccard
  columns: [domain.radius]
  value: [jaccard]
  digits: 2
quick:
  trials: 2
  sweep:
    domain.radius: [0.5, 1.0]
