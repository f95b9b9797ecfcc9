recipe: 1
title: Every method, with and without priors
description: >
  Knockouts of simulated networks, under linear and nonlinear dynamics. Each method that takes a prior runs
  without one, with a shuffled one, and with priors from useless (accuracy 0.5) to good.
variables:
  genes: 20
  networks: 5
  trees: ""  # --set trees=yes adds the tree ensembles, which need the extra `trees`
seed: 5
networks: {use: scale-free, with: {genes: "${genes}"}, repeat: "${networks}"}
data:
  - {use: linear, with: {kind: knockout, noise: 0.2, controls: 3}}
  - {use: nonlinear, with: {kind: knockout, controls: 3}}
priors:
  - {use: synthetic, sweep: {accuracy: [0.5, 0.7, 0.9]}}
  - {use: shuffled, with: {prior: synthetic}}
methods:
  - bayes
  - convex
  - lpnet
  - zscore
  - correlation
  - {use: trees, when: "${trees}"}
  - prior-only
evaluators: ranking
