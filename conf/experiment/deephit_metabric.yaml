# @package _global_
# DeepHit on the METABRIC benchmark.
defaults:
  - override /dataset: metabric
  - override /model: deephit_small
  - override /loss: deephit
  - override /horizon: 12_months
  - _self_

loss:
  alpha: 4.0  # as in pycox, whose default weighs the two terms 0.2 to 0.8
