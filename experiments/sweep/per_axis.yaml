# The paper's six upsampling methods, forward fill and ours, with the winner on each channel.
_target_: aeroprog.studies.upsampling.results.sweeps.PerAxisSweep
title: Upsampling methods by channel
jobs:
  - >-
    +experiment=bilstm_sorties report=false
    model=cross_channel,forward_fill,linear,quadratic,cubic,knn,lstm,bilstm
