# The same GRU, told only whether a unit is in the last stage.
defaults: [multiclass_gru, _self_]
binary: true
