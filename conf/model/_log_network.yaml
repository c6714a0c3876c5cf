# What the rare-failure networks share. The paper gives no schedule, so both are ours.
multiclass: false  # one network for all components, in place of one each
negatives_per_positive: 3.0  # drawn afresh each epoch; null takes all
schedules:
  default: {epochs: 8, batch_size: 256, learning_rate: 0.01, one_cycle: true, weight_decay: 0.1}
  paper:
    epochs: 200
    batch_size: 256
    learning_rate: 0.001
    patience: 10
    model: {negatives_per_positive: null}
