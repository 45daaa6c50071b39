extends: _one_output
name: radius
description: "A first experiment: the three heuristics as the filters' domains grow"
sweep:
  domain.radius: [0.1, 0.25, 0.5, 0.75, 1.0]
figures:
  - {name: jaccard, x: domain.radius, y: jaccard, x_label: Domain radius R}
tables:
  - {name: jaccard, rows: domain.radius, columns: method, value: jaccard, digits: 2}
