recipe: 1
title: "Quickstart: what a prior adds"
description: >
  Noisy knockdowns of five simulated networks of 20 genes. Two methods infer each network, alone and with priors
  that range from useless (accuracy 0.5) to perfect.
seed: 1
networks: {use: random, with: {genes: 20}, repeat: 5}
data: {use: nonlinear, repeat: 2}
priors: {use: synthetic, sweep: {accuracy: [0.5, 0.75, 0.9, 1]}}
methods: [bayes, convex]
evaluators: ranking
save: [networks]
