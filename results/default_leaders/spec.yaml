format: 1
name: default_leaders
description: The default leader fit, told nothing, on the kinds of table that analysts
  bring
seed: 1
trials: 100
problem: shared
data: {generator: scenario, signals: 30, leaders: 4, order: 2}
methods:
- {heuristic: auto, label: auto}
points:
- {data.kind: plain, data.samples: 300, data.snr_db: 10}
- {data.kind: plain, data.samples: 30, data.snr_db: 20}
- {data.kind: plain, data.samples: 300, data.snr_db: 5}
- {data.kind: smooth, data.samples: 300, data.snr_db: 10}
- {data.kind: delayed, data.samples: 300, data.snr_db: 10}
- {data.kind: inertia, data.samples: 300, data.snr_db: 10}
- {data.kind: bystanders, data.samples: 300, data.snr_db: 10}
- {data.kind: mixed_units, data.samples: 300, data.snr_db: 10}
- {data.kind: levels, data.samples: 300, data.snr_db: 10}
- {data.kind: some_levels, data.samples: 300, data.snr_db: 10}
- {data.kind: groups, data.samples: 300, data.snr_db: 10}
sweep:
  data.noise: [followers, all]
tables:
- name: jaccard
  rows: [data.kind, data.samples, data.snr_db]
  columns: data.noise
  value: jaccard
quick: {trials: 2}
