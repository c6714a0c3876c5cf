# A random forest on the code of the paper's autoencoder.
defaults: [_latent, _forest, _self_]
study: part_removal
_target_: aeroprog.studies.part_removal.models.LatentForest
reads: [threshold, horizon, protocol, trainer]
