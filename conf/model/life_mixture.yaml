# Ours: small networks on smoothed indicators that give the distribution of remaining life.
_target_: aeroprog.studies.health_stage.models.life_mixture.LifeMixtureModel
study: health_stage
reads: [horizon, protocol, trainer]
spans: [10, 30, 90]  # of the moving averages, in readings
indices: 6  # linear health indices
hidden_size: 32
components: 2
members: 4
schedules:
  default: {epochs: 10, batch_size: 256, learning_rate: 0.01, one_cycle: true, weight_decay: 0.3}
  paper: {epochs: 200, batch_size: 256, learning_rate: 0.001, weight_decay: 0.3, patience: 20}
