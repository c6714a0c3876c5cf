# Tune the multiclass GRU with a genetic algorithm, beside random search at equal budget.
_target_: aeroprog.search.sweep.GeneticSearch
title: Genetic search
jobs:
  - +experiment=multiclass_gru_b737
space:  # the ranges are the paper's Table 3; the encoding is ours
  - {key: model.window, low: 1, high: 100, bits: 7}
  - {key: model.hidden_size, low: 50, high: 150, bits: 7}
  - {key: trainer.batch_size, low: 1, high: 50, bits: 6}
  - {key: trainer.epochs, low: 10, high: 500, bits: 9}
  - {key: trainer.learning_rate, low: 0.0001, high: 0.001, bits: 6, log: true}
# Except under trainer=paper, training is shorter than in those ranges, and so needs a higher rate.
epoch_scale: 0.02  # multiplies the range of trainer.epochs
rate_scale: 20  # multiplies the range of trainer.learning_rate
random_search: true  # the control, which doubles the cost
# The paper gives none of these.
population: 8
generations: 6
tournament: 3
elite: 1
crossover: 0.8  # chance per pair of parents
mutation: 0.06  # chance per bit
