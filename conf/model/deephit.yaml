# The paper's survival network: a shared part, and one for each cause of removal.
_target_: aeroprog.studies.part_removal.models.deephit.DeepHit
study: part_removal
reads: [threshold, horizon, protocol, loss, trainer]
width: 64
bins: 50
knots: 8  # ours: logits are interpolated between this many times; null frees every bin
dropout: 0.0
schedules:
  default: {epochs: 3, batch_size: 512, learning_rate: 0.02, one_cycle: true}
  paper:
    epochs: 200
    batch_size: 128
    learning_rate: 0.001
    published: [epochs, batch_size, learning_rate]
