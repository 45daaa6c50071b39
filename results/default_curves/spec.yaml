format: 1
name: default_curves
description: Links through planted curves, with and without nonlinear terms
seed: 1
trials: 30
problem: network
data: {generator: habits, signals: 7, followers: 3, samples: 1200}
methods:
- {heuristic: auto, label: Default}
- {heuristic: auto, nonlinear: false, label: Linear}
sweep:
  data.shape: [line, u, wave, dead_band, saturation]
tables:
- {name: f1, rows: data.shape, columns: method, value: f1, digits: 2}
quick: {trials: 1}
