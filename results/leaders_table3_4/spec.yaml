format: 1
name: leaders_table3_4
description: 'First paper, Tables III and IV: solvers of the coupled relaxation'
seed: 1
trials: 10
problem: shared
data: {generator: leader_follower, signals: 30, leaders: 2, samples: 30, order: 2,
  snr_db: 20}
domain: {type: ellipsoid, radius: 0.5}
methods:
- {heuristic: relaxation, solver: cvxpy, label: CVX}
- heuristic: relaxation
  solver: fw
  label: FW
  stop: {within: 0.05, of: CVX}
- heuristic: relaxation
  solver: fcfw_napg
  label: FCFW-NAPG
  stop: {within: 0.05, of: CVX}
- heuristic: relaxation
  solver: fcfw_spg
  label: FCFW-SPG
  stop: {within: 0.05, of: CVX}
- heuristic: relaxation
  solver: fcfwt_napg
  label: FCFWT-NAPG
  stop: {within: 0.05, of: CVX}
- heuristic: relaxation
  solver: fcfwt_spg
  label: FCFWT-SPG
  stop: {within: 0.05, of: CVX}
- heuristic: relaxation
  solver: splitting
  label: Splitting
  stop: {within: 0.05, of: CVX}
points:
- {data.signals: 30, data.samples: 30, data.leaders: 2}
- {data.signals: 50, data.samples: 50, data.leaders: 3}
- {data.signals: 75, data.samples: 75, data.leaders: 4}
- {data.signals: 100, data.samples: 100, data.leaders: 5}
figures:
- {name: times, x: data.signals, y: seconds, log_y: true, x_label: Network size N}
tables:
- {name: table3, rows: method, columns: data.signals, value: seconds, caption: Seconds
    by network size N.}
- name: table4
  rows: method
  columns: data.signals
  value: nmse_percent
  without: [CVX]
  caption: NMSE (%) by network size N.
quick:
  trials: 2
  points:
  - {data.signals: 20, data.samples: 20, data.leaders: 1}
  - {data.signals: 30, data.samples: 30, data.leaders: 2}
