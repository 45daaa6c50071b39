format: 1
name: missing
description: Accuracy of the default leader fit against the share of empty cells
seed: 1
trials: 12
problem: shared
data: {generator: leader_follower, signals: 30, leaders: 4, samples: 300, order: 2,
  snr_db: 10}
methods:
- {heuristic: auto, gaps: auto, label: Filling from the model}
- {heuristic: auto, gaps: interpolate, label: Linear interpolation}
- {heuristic: auto, gaps: drop, label: Dropping rows}
sweep:
  data.missing: [0, 0.02, 0.1, 0.2, 0.3, 0.4, 0.5]
figures:
- {name: missing, x: data.missing, y: jaccard, x_label: Share of cells empty}
tables:
- {name: jaccard, rows: method, columns: data.missing, value: jaccard, digits: 2}
quick:
  trials: 2
  sweep:
    data.missing: [0.1, 0.3]
