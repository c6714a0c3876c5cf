# Nearest neighbours on the code of the paper's autoencoder.
defaults: [_latent, _self_]
study: part_removal
_target_: aeroprog.studies.part_removal.models.LatentKnn
reads: [threshold, horizon, protocol, trainer]
neighbours: 10
