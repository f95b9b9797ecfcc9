recipe: 1
title: Do STRING and FunCoup help on yeast? The analysis of Studham et al. 2014, on other deletions
description: >
  The convex method on deletions of 50 transcription factors, scored on Yeastract's links alone, with and
  without each prior. These are the deletions of Kemmeren et al. 2014, and not those of Hu et al. 2007, which
  the paper used. Improvement is in percentage points of the true links.
variables:
  data: ~      # the folder of yeast files; docs/studham-2014.md says where to get them
  expression: ${data}/kemmeren/tf50_log2fc.derived.tsv
  truth: ${data}/yeastract/RegulationTwoColumnTable_Documented_2013927.tsv.gz
  aliases: ${data}/string/4932.protein.aliases.v12.0.txt.gz
  string: ${data}/string/4932.protein.physical.links.v12.0.txt.gz
  funcoup: ""  # a FunCoup download for yeast
seed: 2014
networks: {use: file, with: {path: "${truth}", aliases: "${aliases}"}}
data: {use: table, with: {path: "${expression}", kind: knockout}}
priors:
  - {use: string, with: {path: "${string}", aliases: "${aliases}"}}
  - {use: funcoup, with: {path: "${funcoup}", aliases: "${aliases}"}, when: "${funcoup}"}
methods: convex
evaluators:
  - {use: link-accuracy, with: {over: true-links}}
  - prior-accuracy
  - ranking
