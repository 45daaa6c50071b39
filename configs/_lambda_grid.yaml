# The choices of lambda for the second paper's Examples 2 to 7. The first is the paper's own.
trials: 1
problem: network
points:
  - {methods.standardize: false, methods.jump_penalty: paper}
  - {methods.standardize: false, methods.jump_penalty: 0.5}
  - {methods.standardize: false, methods.jump_penalty: 50}
  - {methods.standardize: true, methods.jump_penalty: paper}
  - {methods.standardize: true, methods.jump_penalty: 0.1}
  - {methods.standardize: true, methods.jump_penalty: 0.5}
  - {methods.standardize: true, methods.jump_penalty: 2.5}
