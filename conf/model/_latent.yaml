# The autoencoder, and how the classifier on its code is fitted.
latent_dim: 16  # null leaves the autoencoder out
per_part_number: false  # true fits a classifier for each part number on the shared code
max_rows: 50000
schedules:
  default: {epochs: 6, batch_size: 512, learning_rate: 0.01, one_cycle: true, weight_decay: 1.0e-5}
  paper:
    epochs: 200
    batch_size: 256
    learning_rate: 0.0001
    weight_decay: 1.0e-5
    published: [epochs, batch_size, learning_rate]
