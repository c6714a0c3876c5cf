# The paper's six upsampling methods, forward fill and ours, with the winner on each channel.
_target_: aeroprog.studies.upsampling.report.PerAxis
title: Upsampling methods by channel
jobs:
  - >-
    +experiment=bilstm_sorties report=false
    model=forward_fill,linear,quadratic,cubic,knn,lstm,bilstm,cross_channel
