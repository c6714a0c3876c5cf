# The paper's model: autoencoder, convolution, pooling and bidirectional GRU.
defaults: [ae_bgru, _self_]
_target_: aeroprog.studies.rare_failure.models.ae_cnn_bgru.AeCnnBgru
study: rare_failure
reads: [loss, merge_mode, trainer, threshold, horizon, protocol]
filters: 32
kernel: 3
dilation: 1
pool: 2
