# Ours: a ridge filter and a small network correct the linear fill, from all channels.
_target_: aeroprog.studies.upsampling.models.cross_channel.CrossChannel
study: upsampling
reads: [loss, trainer, protocol]
context: 4  # intervals seen to each side
units: 128
layers: 2  # residual ones, after the first
schedules:
  default:
    epochs: 16
    max_batches: 100
    batch_size: 256
    learning_rate: 0.004
    one_cycle: true
    weight_decay: 0.1
    clip_norm: 1.0
  paper: {epochs: 200, batch_size: 256, learning_rate: 0.001, weight_decay: 0.1, clip_norm: 1.0, patience: 20}
