# The first paper's Section III-E, which its other experiments vary.
seed: 1
trials: 100
problem: single
data: {generator: leader_follower, signals: 31, leaders: 4, samples: 30, order: 2, snr_db: 20}
domain: {type: ball, radius: 0.5}
methods:
  - {heuristic: one_shot, label: One-shot}
  - {heuristic: iterative_rounding, label: Iterative Rounding}
  - {heuristic: rollout, label: Rollout}
