# @package _global_
# Warn of hardware failures within a week on Los Alamos's cluster nodes.
defaults:
  - override /dataset: lanl_failures
  - override /model: ae_cnn_bgru
  - override /loss: focal
  - override /horizon: 7_days
