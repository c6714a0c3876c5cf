# @package _global_
# DeepHit on a simulated MRO fleet.
defaults:
  - override /dataset: sim_mro
  - override /model: deephit
  - override /loss: deephit
  - override /horizon: 12_months
