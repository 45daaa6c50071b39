name: phase_transition
description: "The chance of exact recovery, in samples against leaders"
seed: 1
trials: 20
problem: single
data: {generator: leader_follower, signals: 21, order: 2, snr_db: 20, equal_power: true}
domain: {type: ball, radius: 0.5}
methods:
  - {heuristic: one_shot, label: One-shot}
  - {heuristic: csmp, label: CSMP}
  - {heuristic: rollout, label: Rollout}
sweep:
  data.samples: [6, 9, 13, 19, 28, 42, 63, 94]
  data.leaders: [1, 2, 3, 4, 5, 6, 7, 8]
figures:
  - kind: heatmap
    name: recovery
    x: data.leaders
    y: data.samples
    value: exact
    contour: 0.5
    style: {width: page}
    caption: The line marks where half of the trials find every leader.
quick:
  trials: 2
  sweep: {data.samples: [9, 42], data.leaders: [1, 4]}
