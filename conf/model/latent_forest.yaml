# A random forest on the code of the paper's autoencoder.
defaults: [_latent, _forest, _self_]
_target_: aeroprog.studies.part_removal.models.latent_forest.LatentForest
study: part_removal
reads: [threshold, horizon, protocol, trainer]
