format: 1
name: blind_example4
description: 'Second paper, Example 4 (Figure 7): currencies in 2007, over a grid
  of settings'
seed: 0
trials: 1
problem: network
data: {dataset: exchange_rates, transform: log_returns}
methods:
- {heuristic: reweighted, label: Algorithm 2}
- {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
sweep:
  methods.same_time: [false, true]
  methods.order: [1, 2, 3]
  methods.noise_bound: [null, 0.005, 0.01]
figures:
- kind: graphs
  name: figure7a
  where: {methods.same_time: true}
  caption: Filters from lag 0
- kind: inputs
  name: figure7b
  signals: [BRL]
  marks: ['2007-09-10', '2007-10-03']
  caption: The real's input in every setting, and the paper's two dates
- kind: events
  name: events
  marks: ['2007-09-10', '2007-10-03']
  caption: Jumps of every currency
tables:
- name: sizes
  columns: [method]
  value: [links, events]
quick:
  sweep:
    methods.same_time: [true]
    methods.order: [1]
    methods.noise_bound: [null, 0.01]
