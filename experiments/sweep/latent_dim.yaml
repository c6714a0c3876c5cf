# The autoencoder's latent size against none: reconstruction error and AUC, rare part numbers apart.
_target_: aeroprog.studies.part_removal.results.sweeps.LatentDimSweep
title: Latent size
jobs:
  - +experiment=latent_forest_mro model.latent_dim=8,16,32,64,null seed=0,1,2 dataset.backtest=false report=false
metrics: [test/reconstruction_mse, test/auc, test/auc_common, test/auc_rare, test/f1]
