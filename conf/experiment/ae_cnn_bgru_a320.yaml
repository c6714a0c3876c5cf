# @package _global_
# Warn of three A320 components' removals ten legs ahead, on a simulated fleet.
defaults:
  - override /dataset: sim_a320
  - override /model: ae_cnn_bgru
  - override /loss: focal
  - override /horizon: 10_legs
