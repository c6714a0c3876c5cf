# The paper's models at each horizon and threshold, from one fit for each model and seed.
_target_: aeroprog.studies.part_removal.results.sweeps.HorizonSweep
title: Models by horizon and threshold
jobs:
  - +experiment=deephit_mro model=latent_knn,latent_tree,latent_forest,deephit seed=0,1,2 dataset.backtest=false report=false
