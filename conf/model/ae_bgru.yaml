# The autoencoder's code and error feed a bidirectional GRU.
defaults: [gru, _self_]
_target_: aeroprog.studies.rare_failure.models.paper.AeBgru
study: rare_failure
reads: [loss, merge_mode, trainer, threshold, horizon, protocol]
encoder_sizes: [64, 32]
encoder_rows: 16000  # healthy steps to train it on; trainer=paper takes all
encoder_epochs: 3  # at most; trainer=paper trains it like the rest
gate: null  # such as 0.9: no alert unless a step's error passes this quantile of healthy ones
