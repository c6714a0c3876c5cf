# The four merges and both single directions, on the harder toy series and the A330 log.
_target_: aeroprog.studies.rare_failure.results.sweeps.MergeModeSweep
title: Merge modes
metrics: [test/ap, test/auc, test/log_loss, time/fit_s]
jobs:
  - >-
    dataset=toy_sequence dataset.task=above_median model=bgru loss=ce trainer.epochs=30
    report=false merge_mode=concat,sum,mul,avg,forward,backward seed=0,1,2
  - >-
    +experiment=ae_cnn_bgru_a330 report=false
    merge_mode=concat,sum,mul,avg,forward,backward seed=0,1,2
