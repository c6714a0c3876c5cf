# The same GRU, told only whether a unit is in the last stage.
defaults: [multiclass_gru, _self_]
study: health_stage
reads: [horizon, protocol, trainer]
binary: true
