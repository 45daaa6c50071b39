format: 1
name: leaders_fig3_4
description: 'First paper, Figures 3 and 4: objective and Jaccard index for one output'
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
- {heuristic: smp, label: SMP}
- {heuristic: rxn, label: RXN}
- {heuristic: swap, label: Swap}
- {heuristic: exact, label: Exact}
- {heuristic: true_leaders, label: True leaders}
- {heuristic: relaxation, label: Relaxation}
sweep:
  domain.radius: [0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0]
figures:
- name: figure3
  x: domain.radius
  y: objective
  x_label: Domain radius R
  without: [SMP, RXN, Swap]
  caption: The objective of (3) for one output, and that of its relaxation (5).
- name: figure4
  x: domain.radius
  y: jaccard
  x_label: Domain radius R
  without: [True leaders, Relaxation]
  caption: Leaders found for one output.
tables:
- name: jaccard
  rows: method
  columns: domain.radius
  value: jaccard
  digits: 2
  without: [True leaders, Relaxation]
- name: gap
  rows: method
  columns: domain.radius
  value: gap_percent
  only: [One-shot, Iterative Rounding, Rollout]
  bold: false
quick:
  trials: 40
  sweep:
    domain.radius: [0.1, 0.5, 1.0]
