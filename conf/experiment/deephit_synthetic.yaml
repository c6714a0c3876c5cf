# @package _global_
# DeepHit on its authors' two-cause benchmark.
defaults:
  - override /dataset: synthetic
  - override /model: deephit
  - override /loss: deephit
  - override /horizon: 12_months
