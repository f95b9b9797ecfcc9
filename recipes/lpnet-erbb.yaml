recipe: 1
title: lpNet on the ERBB knockdowns
description: >
  The R package's worked example on the data of Sahin et al. 2009, with and without its sources and sink.
  It shows that the fits are reproduced; against the reference network they score at chance.
variables:
  data: ~  # the folder that holds stimulated_mean.tsv
networks: {use: file, with: {path: "${data}/reference_network.tsv"}}
data:
  use: table
  with:
    path: ${data}/stimulated_mean.tsv
    design: lpnet-erbb-design.tsv
    scale: linear
    keep_unmeasured: true
methods:
  - use: lpnet
    label: sources and sink
    with:
      delta_file: ${data}/thresholds.tsv
      lam: 1.83
      sources: [ERBB1, ERBB2, ERBB3]
      sinks: [pRB1]
      scores: weight
  - use: lpnet
    label: unconstrained
    with: {delta_file: "${data}/thresholds.tsv", lam: 1.83, scores: weight}
evaluators: ranking
save: [networks]
