# @package _global_
# Warn of next-day failures on Microsoft's public sample.
defaults:
  - override /dataset: azure_pdm
  - override /model: ae_cnn_bgru
  - override /loss: focal
  - override /horizon: 1_day
