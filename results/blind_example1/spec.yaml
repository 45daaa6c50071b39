format: 1
name: blind_example1
description: 'Second paper, Example 1 (Figures 2 and 3): noiseless five-node graphs'
seed: 1
trials: 100
problem: network
data: {generator: sparse_network, nodes: 5, links: 7, samples: 50, order: 2, jumps: 2}
methods:
- {heuristic: reweighted_global, label: Algorithm 1}
- {heuristic: reweighted, label: Algorithm 2}
- {heuristic: reweighted, prune: false, label: Algorithm 2 unpruned}
- {heuristic: reweighted, prune: false, standardize: false, jump_penalty: paper, label: Algorithm
    2 as printed}
- {heuristic: cols, label: COLS}
figures:
- kind: inputs
  name: figure2
  only: [Algorithm 2]
  caption: Signals and their inputs
- {kind: graphs, name: figure3, caption: The graphs of the first trial}
tables:
- name: recovery
  caption: Means over the graphs.
  value: [exact, ppv, sensitivity, pfe_percent, event_ppv, event_sensitivity]
