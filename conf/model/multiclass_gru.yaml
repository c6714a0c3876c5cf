# The paper's stateful GRU over the health stages.
_target_: aeroprog.studies.health_stage.models.multiclass_gru.MulticlassGru
study: health_stage
reads: [horizon, protocol, trainer]
window: 25  # readings that a gradient flows back through
hidden_size: 100
layers: 2
dropout: 0.2
schedules:
  default: {epochs: 12, batch_size: 16, learning_rate: 0.01, one_cycle: true}
  # The paper gives ranges, and not the values that it chose. These are ours, from within them.
  paper: {epochs: 255, batch_size: 25, learning_rate: 0.0005}
