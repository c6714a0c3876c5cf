# A linear fill, refined by five LSTM layers.
_target_: aeroprog.studies.upsampling.models.lstm.LinearThenLSTM
study: upsampling
reads: [loss, trainer, protocol]
bidirectional: false
units: 64
layers: 5
dropout: 0.3
window: 48  # ours; an eighth at each end is context only
per_channel: true  # a network for each channel
max_networks: 20  # more are refused, with their cost
gain: 3  # ours: of the orthogonal weights between layers, at the start
centred: true  # ours: centre and scale each window, and learn the linear fill's error
schedules:
  default: &default
    epochs: 16
    max_batches: 100
    batch_size: 16
    learning_rate: 0.003
    one_cycle: true
    clip_norm: 1.0
    callbacks:
      no_gain:  # stop after six epochs that gain under 0.5% of linear's error; a start can be flat for four
        _target_: pytorch_lightning.callbacks.EarlyStopping
        monitor: val_pooled_mse_vs_linear
        min_delta: 0.005
        patience: 6
  smoke:
    <<: *default
    model: {per_channel: false}  # seconds, however many channels there are
  paper:
    epochs: 4000
    patience: 300
    batch_size: 32
    learning_rate: 0.001
    rate_per_100_epochs: 0.85
    published: [epochs, patience, learning_rate, rate_per_100_epochs]
    model: {window: 128, gain: 1, centred: false}
