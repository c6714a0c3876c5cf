# @package _global_
# Health stages of bleed-air systems, from simulated 1 Hz flights.
defaults:
  - override /dataset: sim_b737
  - override /model: multiclass_gru
  - override /horizon: stages_50_days
