# A linear fill, refined by five LSTM layers.
_target_: aeroprog.studies.upsampling.models.lstm.LinearThenLSTM
study: upsampling
reads: [loss, trainer, protocol]
bidirectional: false
units: 64
layers: 5
dropout: 0.3
window: 128  # ours; an eighth at each end is context only
per_channel: false  # a network for each channel
schedules:
  default:
    {epochs: 12, max_batches: 100, batch_size: 8, learning_rate: 0.002, one_cycle: true, clip_norm: 1.0}
  paper:
    epochs: 4000
    patience: 300
    batch_size: 32
    learning_rate: 0.001
    rate_per_100_epochs: 0.85
    published: [epochs, patience, learning_rate, rate_per_100_epochs]
    model: {per_channel: true}
