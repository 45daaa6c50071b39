format: 1
name: solver_convergence
description: The gap against time for every solver of the leaders' relaxation
seed: 1
trials: 5
problem: single
data: {generator: leader_follower, signals: 101, leaders: 5, samples: 100, order: 2,
  snr_db: 20}
domain: {type: ellipsoid, radius: 0.5}
methods:
- {heuristic: relaxation, solver: cvxpy, label: CVX}
- {heuristic: relaxation, solver: fw, label: FW, max_iterations: 10000}
- {heuristic: relaxation, solver: fcfw_napg, label: FCFW-NAPG, max_iterations: 1000}
- {heuristic: relaxation, solver: fcfw_spg, label: FCFW-SPG, max_iterations: 1000}
- {heuristic: relaxation, solver: fcfwt_napg, label: FCFWT-NAPG, max_iterations: 1000}
- {heuristic: relaxation, solver: fcfwt_spg, label: FCFWT-SPG, max_iterations: 1000}
- {heuristic: relaxation, solver: splitting, label: Splitting}
figures:
- kind: convergence
  name: convergence
  style:
    y_limits: [1.0e-6, null]
  caption: Each solver runs to a duality gap of 0.01%, or to its limit on iterations.
tables:
- name: times
  value: [seconds, gap_percent]
  bold: false
quick: {trials: 2, data.signals: 31, data.samples: 30, data.leaders: 2}
