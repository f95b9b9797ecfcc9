recipe: 1
title: Stored in format 1
seed: 0
save:
- curves
networks:
- use: random
  with:
    genes: 4
data:
- use: linear
  with:
    snr: 5.0
priors:
- use: synthetic
methods:
- use: convex
evaluators:
- use: ranking
