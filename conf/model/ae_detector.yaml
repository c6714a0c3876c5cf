# The autoencoder's reconstruction error alone.
_target_: aeroprog.studies.rare_failure.models.ae_detector.AeDetector
study: rare_failure
reads: [trainer, threshold, horizon, protocol]
windows: [1, 3, 10, 20]  # steps to sum over; validation data chooses
encoder_sizes: [64, 32]
encoder_rows: 16000  # healthy steps to train it on, at most
schedules:
  default: {epochs: 3, batch_size: 256, learning_rate: 0.01, one_cycle: true}
  paper:
    epochs: 200
    batch_size: 256
    learning_rate: 0.001
    patience: 10
    model: {encoder_rows: 1000000}
