format: 1
name: default_lorenz96
description: The links of Lorenz-96, with and without nonlinear terms
seed: 1
trials: 5
problem: network
data: {generator: lorenz96, samples: 500}
methods:
- {heuristic: auto, label: Default}
- {heuristic: auto, nonlinear: false, label: Linear}
sweep:
  data.signals: [10, 20, 40]
  data.forcing: [10, 20, 40]
tables:
- name: recovery
  rows: [data.signals, data.forcing]
  columns: method
  value: f1
  digits: 2
quick:
  trials: 1
  sweep:
    data.signals: [10]
    data.forcing: [10]
