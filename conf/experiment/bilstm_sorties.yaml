# @package _global_
# Restore velocity and acceleration from a quarter of their samples, on simulated sorties.
defaults:
  - override /dataset: sim_sorties
  - override /model: bilstm
  - override /loss: mse
