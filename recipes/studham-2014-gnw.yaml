recipe: 1
title: The study of Studham et al. 2014 on data from GeneNetWeaver
description: >
  The nonlinear half of the study, on files that GeneNetWeaver wrote: five yeast modules of 20 genes, three
  designs and five replicates. Improvement is in percentage points of link accuracy.
variables:
  data: ~  # the folder of GeneNetWeaver's files; docs/studham-2014.md gives their names
seed: 2014
data:
  use: gnw
  with: {path: "${data}"}
  sweep: {kinds: [single20, double20, double40], replicates: [1, 2, 3, 4, 5]}
priors: {use: synthetic, sweep: {accuracy: [0.5, 0.6, 0.7, 0.8, 0.9, 1]}, repeat: 5}
methods: convex
evaluators: [link-accuracy, ranking]
