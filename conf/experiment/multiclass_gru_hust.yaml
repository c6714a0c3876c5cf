# @package _global_
# Health stages of real lithium cells.
defaults:
  - override /dataset: hust_cells
  - override /model: multiclass_gru
  - override /horizon: stages_200_cycles
