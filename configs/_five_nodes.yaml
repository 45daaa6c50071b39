# The second paper's synthetic graphs.
seed: 1
trials: 100
problem: network
data: {generator: sparse_network, nodes: 5, links: 7, samples: 50, order: 2, jumps: 2}
