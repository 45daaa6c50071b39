format: 1
name: default_order
description: The order that the default leader fit chooses, against the true one
seed: 1
trials: 25
problem: shared
data: {generator: scenario, signals: 30, leaders: 4, samples: 300, snr_db: 10, noise: all}
methods:
- {heuristic: auto, label: auto}
sweep:
  data.order: [1, 2, 3, 4, 5, 6, 7, 8]
tables:
- name: order
  rows: data.order
  value: [order, jaccard]
quick: {trials: 1}
