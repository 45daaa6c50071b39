extends: _lambda_grid
name: blind_example2
description: "Second paper, Example 2 (Figure 4): noise on the measurements"
seed: 2
trials: 100
data: {generator: sparse_network, nodes: 5, links: 7, samples: 50, order: 2, jumps: 2, noise: 0.1}
methods:
  - {heuristic: reweighted_global, prune: false, label: Algorithm 1 unpruned}
  - {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
  # This bound gives about the fitting error that the paper reports, 0.85%.
  - {heuristic: reweighted, prune: false, noise_bound: 0.03, label: Algorithm 2 tight}
  - {heuristic: reweighted, label: Algorithm 2}
figures:
  - {kind: graphs, name: figure4, where: &usual {methods.standardize: true, methods.jump_penalty: 0.5}, caption: The first trial}
  - {kind: inputs, name: inputs, where: *usual, only: [Algorithm 2]}
tables:
  - {name: recovery, where: *usual, value: [exact, ppv, sensitivity, pfe_percent, event_ppv, event_sensitivity]}
quick: {trials: 3}
