format: 1
name: leaders_fig7_8
description: 'First paper, Figures 7 and 8: objective and Jaccard index for shared
  leaders'
seed: 1
trials: 30
problem: shared
data: {generator: leader_follower, signals: 30, leaders: 4, samples: 30, order: 2,
  snr_db: 20}
domain: {type: ball, radius: 0.5}
methods:
- {heuristic: one_shot, label: C-One-shot}
- {heuristic: one_shot, voting: true, label: D-One-shot}
- {heuristic: iterative_rounding, label: C-Iterative Rounding}
- {heuristic: iterative_rounding, voting: true, label: D-Iterative Rounding}
- {heuristic: rollout, label: C-Rollout}
- {heuristic: rollout, voting: true, label: D-Rollout}
- {heuristic: csmp, label: C-CSMP}
- {heuristic: csmp, voting: true, label: D-CSMP}
- {heuristic: rxn, label: C-RXN}
- {heuristic: rxn, voting: true, label: D-RXN}
- {heuristic: smp, label: C-SMP}
- {heuristic: smp, voting: true, label: D-SMP}
- {heuristic: exact, label: Exact}
- {heuristic: true_leaders, label: True leaders}
sweep:
  domain.radius: [0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0]
figures:
- name: figure7
  x: domain.radius
  y: objective
  log_y: true
  x_label: Domain radius R
  dodge: true
  style: {width: page, height: 3.6}
  without: [C-RXN, D-RXN, C-SMP, D-SMP]
  caption: The objective of (11). C- is coupled, and D- is decoupled with voting.
- name: figure8
  x: domain.radius
  y: jaccard
  log_y: false
  x_label: Domain radius R
  dodge: true
  style: {width: page, height: 3.6}
  without: [True leaders]
  caption: Shared leaders found.
tables:
- name: jaccard
  rows: method
  columns: domain.radius
  value: jaccard
  digits: 2
  without: [True leaders]
- name: gap
  rows: method
  columns: domain.radius
  value: gap_percent
  only: [C-One-shot, C-Iterative Rounding, C-Rollout]
  bold: false
quick:
  trials: 4
  sweep:
    domain.radius: [0.5, 1.0]
