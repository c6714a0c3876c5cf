# @package _global_
# Health stages of NASA's C-MAPSS turbofans.
defaults:
  - override /dataset: cmapss
  - override /model: multiclass_gru
  - override /horizon: stages_20_cycles
