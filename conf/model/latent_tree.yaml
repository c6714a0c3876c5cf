# A decision tree on the code of the paper's autoencoder.
defaults: [_latent, _self_]
study: part_removal
_target_: aeroprog.studies.part_removal.models.LatentTree
reads: [threshold, horizon, protocol, trainer]
depth: 100
