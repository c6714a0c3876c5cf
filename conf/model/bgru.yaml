# A bidirectional GRU over raw counts, with no autoencoder.
defaults: [gru, _self_]
study: rare_failure
reads: [loss, merge_mode, trainer, threshold, horizon, protocol]
