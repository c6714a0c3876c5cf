# A decision tree on the code of the paper's autoencoder.
defaults: [_latent, _self_]
_target_: aeroprog.studies.part_removal.models.latent_tree.LatentTree
study: part_removal
reads: [threshold, horizon, protocol, trainer]
depth: 100
