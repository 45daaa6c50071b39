format: 1
name: sample
seed: 1
trials: 3
problem: single
data: {generator: leader_follower, signals: 8, leaders: 2, samples: 12}
domain: {type: ball, radius: 0.5}
methods:
- {heuristic: one_shot, label: one_shot}
- {heuristic: rollout, label: rollout}
sweep:
  domain.radius: [0.5, 2.0]
figures:
- {name: accuracy, x: domain.radius, y: jaccard}
tables:
- name: objectives
  columns: [domain.radius]
  value: [objective]
