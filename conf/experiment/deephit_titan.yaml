# @package _global_
# DeepHit on the real GPU records of the Titan supercomputer.
defaults:
  - override /dataset: titan_gpu
  - override /model: deephit
  - override /loss: deephit
  - override /horizon: 12_months
