# @package _global_
# The paper's best model, a forest on an autoencoder's code, on a simulated MRO fleet.
defaults:
  - override /dataset: sim_mro
  - override /model: latent_forest
  - override /loss: deephit
  - override /horizon: 12_months
