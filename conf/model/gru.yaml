# The paper's baseline: a forward GRU over raw message counts.
defaults: [_log_network, _self_]
_target_: aeroprog.studies.rare_failure.models.gru.Gru
study: rare_failure
reads: [loss, trainer, threshold, horizon, protocol]
window: 20  # steps, up to and including the one that is scored
hidden: 32
