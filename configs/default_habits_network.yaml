extends: default_habits_leaders
name: default_habits_network
description: "The default network fit on tables with the habits of real recordings"
problem: network
tables:
  - {name: recovery, rows: [data.habit, data.followers], value: [sensitivity, false_links, events]}
