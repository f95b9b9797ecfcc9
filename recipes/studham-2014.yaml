recipe: 1
title: How accurate must an undirected prior be? The study of Studham et al. 2014
description: >
  Five networks of 20 genes, two simulators, three designs and five replicates give 150 datasets. The convex
  method traces all 381 sparsity levels of each, without a prior and with 30 priors of known accuracy.
  Improvement is in percentage points of link accuracy.
seed: 2014
networks: {use: random, with: {genes: 20}, repeat: 5}
data:
  - {use: linear, sweep: {design: [single, double, double-twice]}, repeat: 5}
  - {use: nonlinear, sweep: {design: [single, double, double-twice]}, repeat: 5}
priors: {use: synthetic, sweep: {accuracy: [0.5, 0.6, 0.7, 0.8, 0.9, 1]}, repeat: 5}
methods: convex
evaluators: [link-accuracy, ranking]
