recipe: 1
title: lpNet on simulated signalling
description: >
  Thirty cascades of 10 nodes, read at steady state and as time series under three levels of noise.
  It compares lpNet's defaults with one fit at the true threshold, and with correlation.
seed: 2015
networks: {use: cascade, with: {genes: 10, roots: 2}, repeat: 30}
data:
  - {use: signalling, label: steady states, sweep: {noise: [0.01, 0.1, 0.2]}}
  - use: signalling
    label: series, 2 knockdowns
    with: {time_points: 10, knockdowns: 2}
    sweep: {noise: [0.01, 0.1, 0.2]}
  - use: signalling
    label: series, all knockdowns
    with: {time_points: 10}
    sweep: {noise: [0.01, 0.1, 0.2]}
methods:
  - lpnet
  - {use: lpnet, label: lpnet as published, with: {delta: 0.755, lam: 1, scores: weight}}
  - correlation
evaluators: ranking
