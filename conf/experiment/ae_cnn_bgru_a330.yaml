# @package _global_
# Warn of three A330 components' removals ten legs ahead, on a simulated fleet.
defaults:
  - override /dataset: sim_a330
  - override /model: ae_cnn_bgru
  - override /loss: focal
  - override /horizon: 10_legs
