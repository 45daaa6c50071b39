format: 1
name: blind_example4
description: 'Second paper, Example 4 (Figure 7): currencies in 2007, over a grid
  of settings'
seed: 0
trials: 1
problem: network
data: {dataset: exchange_rates, transform: log_returns}
methods:
- {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
points:
- {methods.standardize: false, methods.jump_penalty: paper}
- {methods.standardize: false, methods.jump_penalty: 0.5}
- {methods.standardize: false, methods.jump_penalty: 50}
- {methods.standardize: true, methods.jump_penalty: paper}
- {methods.standardize: true, methods.jump_penalty: 0.1}
- {methods.standardize: true, methods.jump_penalty: 0.5}
- {methods.standardize: true, methods.jump_penalty: 2.5}
sweep:
  methods.same_time: [false, true]
  methods.order: [1, 2, 3]
  methods.noise_bound: [null, 0.005, 0.01]
figures:
- kind: graphs
  name: figure7a
  where: {methods.standardize: true, methods.jump_penalty: 0.5, methods.same_time: true}
  caption: Filters from lag 0
- kind: inputs
  name: figure7b
  where: {methods.standardize: true, methods.jump_penalty: 0.5, methods.same_time: true}
  signals: [BRL]
  marks: ['2007-09-10', '2007-10-03']
  caption: The real's input, and the paper's two dates
- kind: events
  name: events
  where: {methods.standardize: true, methods.jump_penalty: 0.5, methods.same_time: true}
  marks: ['2007-09-10', '2007-10-03']
  caption: Jumps of every currency
tables:
- name: sizes
  value: [links, events, pfe_percent]
  bold: false
quick:
  sweep:
    methods.same_time: [true]
    methods.order: [1]
    methods.noise_bound: [0.01]
