extends: leaders_fig5_table2
name: leaders_table3_4
description: "First paper, Tables III and IV: solvers of the coupled relaxation"
problem: shared
data: {signals: 30, leaders: 2, samples: 30}
points:
  - {data.signals: 30, data.samples: 30, data.leaders: 2}
  - {data.signals: 50, data.samples: 50, data.leaders: 3}
  - {data.signals: 75, data.samples: 75, data.leaders: 4}
  - {data.signals: 100, data.samples: 100, data.leaders: 5}
figures:
  - {name: times, x: data.signals, y: seconds, log_y: true, x_label: Network size N}
tables:
  - {name: table3, rows: method, columns: data.signals, value: seconds, caption: Seconds by network size N.}
  - {name: table4, rows: method, columns: data.signals, value: nmse_percent, without: [CVX], caption: NMSE (%) by network size N.}
quick:
  trials: 2
  points:
    - {data.signals: 20, data.samples: 20, data.leaders: 1}
    - {data.signals: 30, data.samples: 30, data.leaders: 2}
