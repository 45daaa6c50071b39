format: 1
name: leaders_power
description: What the signals' powers give away in the first paper's data, and with
  equal powers
seed: 1
trials: 100
problem: single
data: {generator: leader_follower, signals: 31, leaders: 4, samples: 30, order: 2,
  snr_db: 20}
domain: {type: ball, radius: 0.5}
methods:
- {heuristic: one_shot, label: One-shot}
- {heuristic: one_shot, analytic_center: false, label: 'One-shot, splitting''s own
    point'}
- {heuristic: rxn, label: RXN}
- {heuristic: exact, label: Exact}
- {heuristic: quietest, label: Quietest signals}
sweep:
  data.equal_power: [false, true]
  domain.radius: [0.5, 1.0, 1.5, 2.0]
figures:
- {name: power, x: domain.radius, y: jaccard, x_label: Domain radius R}
quick:
  trials: 5
  sweep:
    data.equal_power: [false, true]
    domain.radius: [0.5, 2.0]
