format: 1
name: leaders_fig5_table2
description: 'First paper, Figure 5 and Table II: solvers of the relaxation for one
  output'
seed: 1
trials: 10
problem: single
data: {generator: leader_follower, signals: 51, leaders: 3, samples: 50, order: 2,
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
- {data.signals: 51, data.samples: 50, data.leaders: 3}
- {data.signals: 151, data.samples: 150, data.leaders: 8}
- {data.signals: 251, data.samples: 250, data.leaders: 13}
- {data.signals: 351, data.samples: 350, data.leaders: 18}
figures:
- {name: figure5, x: data.samples, y: seconds, log_y: true, x_label: Network size
    K, caption: Time to come within 5% of the value that CVX (here CVXPY with Clarabel)
    finds.}
tables:
- name: table2
  rows: method
  columns: data.samples
  value: nmse_percent
  without: [CVX]
  caption: NMSE (%) by network size K.
- {name: times, rows: method, columns: data.samples, value: seconds, caption: Seconds
    by network size K.}
quick:
  trials: 2
  points:
  - {data.signals: 31, data.samples: 30, data.leaders: 2}
  - {data.signals: 51, data.samples: 50, data.leaders: 3}
