format: 1
name: default_no_leaders
description: False alarms of the default leader fit, on tables in which nothing leads
seed: 1
trials: 100
problem: shared
data: {generator: scenario, signals: 30}
methods:
- {heuristic: auto, label: auto}
sweep:
  data.kind: [independent, random_walks, hidden_factor]
  data.samples: [50, 300]
tables:
- {name: false_leaders, rows: data.kind, columns: data.samples, value: leaders_found}
quick: {trials: 2}
