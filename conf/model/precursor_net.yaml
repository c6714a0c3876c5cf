# Ours: a small network on each component's precursor codes, part ages and asset attributes.
defaults: [_log_network, _self_]
_target_: aeroprog.studies.rare_failure.models.precursor_net.PrecursorNet
study: rare_failure
reads: [loss, trainer, threshold, horizon, protocol]
codes: 8  # those most over-represented before the component's failures
windows: [1, 3, 6, 12, 24]
hidden: [32, 32]
bins: 16  # for each age and attribute
schedules:
  default: {epochs: 12, learning_rate: 0.02, weight_decay: 0.5}
