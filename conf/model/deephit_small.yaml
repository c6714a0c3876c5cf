# DeepHit for a few thousand rows: smoother curves, dropout and more epochs.
defaults: [deephit, _self_]
study: part_removal
reads: [threshold, horizon, protocol, loss, trainer]
knots: 4
dropout: 0.3
schedules:
  default: {epochs: 60, batch_size: 256}
