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
  data.samples: [5, 8, 11, 14, 17, 20, 23, 26]
  data.leaders: [1, 2, 3, 4, 5, 6, 7, 8]
figures:
  - kind: heatmap
    name: recovery
    x: data.leaders
    y: data.samples
    value: exact
    style: {width: page}
    caption: The share of trials that find every leader, among 21 signals of equal power.
quick:
  trials: 2
  sweep: {data.samples: [8, 26], data.leaders: [1, 4]}
