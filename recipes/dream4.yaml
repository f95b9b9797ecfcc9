recipe: 1
title: DREAM4's five networks of 100 genes, with and without synthetic priors
description: >
  The knockouts of the DREAM4 in silico challenge, scored against its gold standards. The priors are drawn from
  those gold standards at known accuracies.
variables:
  data: ~           # the folder that holds the challenge's networks
  kinds: knockouts  # the experiments to use; see `grnkit describe gnw`
seed: 4
data: {use: gnw, with: {path: "${data}", networks: "*size100_?", kinds: "${kinds}"}}
priors: {use: synthetic, sweep: {accuracy: [0.5, 0.7, 0.9]}}
methods: [bayes, convex, zscore]
evaluators: ranking
