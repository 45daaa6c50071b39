name: radius
description: "A first experiment: the three heuristics as the filters' domains grow"
seed: 1
trials: 100
problem: single
data: {generator: leader_follower, signals: 31, leaders: 4, samples: 30, order: 2, snr_db: 20}
domain: {type: ball, radius: 0.5}
methods:
  - {heuristic: one_shot, label: One-shot}
  - {heuristic: iterative_rounding, label: Iterative Rounding}
  - {heuristic: rollout, label: Rollout}
sweep:
  domain.radius: [0.1, 0.25, 0.5, 0.75, 1.0]
figures:
  - {name: jaccard, x: domain.radius, y: jaccard, x_label: Domain radius R}
tables:
  - {name: jaccard, rows: domain.radius, columns: method, value: jaccard, digits: 2}
