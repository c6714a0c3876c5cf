# The autoencoder's code and error feed a bidirectional GRU.
defaults: [gru, _self_]
_target_: aeroprog.studies.rare_failure.models.ae_bgru.AeBgru
study: rare_failure
reads: [loss, merge_mode, trainer, threshold, horizon, protocol]
encoder_sizes: [64, 32]
encoder_rows: 16000  # healthy steps to train it on, at most
encoder_epochs: 3  # at most; null trains it as long as the rest
gate: null  # such as 0.9: no alert unless a step's error passes this quantile of healthy ones
schedules:
  paper:
    model: {encoder_rows: 1000000, encoder_epochs: null}
