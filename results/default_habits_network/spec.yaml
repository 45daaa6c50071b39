format: 1
name: default_habits_network
description: The default network fit on tables with the habits of real recordings
seed: 1
trials: 30
problem: network
data: {generator: habits, signals: 7, samples: 1200}
methods:
- {heuristic: auto, label: auto}
sweep:
  data.habit: [plain, daily_cycles, annual_cycle, unknown_cycle, trends, growth, skew,
    heavy_tails, volatility, showers, outliers, counts, on_off, counters, stuck, long_delays,
    oversampled]
  data.followers: [0, 3]
tables:
- name: recovery
  rows: [data.habit, data.followers]
  value: [sensitivity, false_links, events]
quick: {trials: 1}
