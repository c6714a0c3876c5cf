# Nearest neighbours on the code of the paper's autoencoder.
defaults: [_latent, _self_]
_target_: aeroprog.studies.part_removal.models.latent_knn.LatentKnn
study: part_removal
reads: [threshold, horizon, protocol, trainer]
neighbours: 10
