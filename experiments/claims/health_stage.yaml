# What the health-stage paper says, and the runs that test it.
title: Health stages
citation: >-
  Baptista and Prendinger, "Aircraft Engine Bleed Valve Prognostics Using Multiclass Gated Recurrent
  Unit", Aerospace 10(4), 354, 2023, doi:10.3390/aerospace10040354.
summary: >-
  A GRU, tuned by a genetic search, places a B737's bleed-air system in one of seven stages of
  remaining life. Its macro and micro AUC both exceed 0.5, and it is most accurate at the end of
  life. The paper also argues for its steps: left minus right, monotone trends, feature selection,
  and several classes in place of two.
margins:
  test/: 0.02  # every metric here is an AUC, an average precision or a sensitivity
control: {data: sim_b737_noise}

# The GRU's settings under `names` come from one search per data set, on validation data:
#
#   python run.py +sweep=ga_search sweep.population=5 sweep.generations=3 \
#     sweep.random_search=false dataset.inputs=paper seed=0 ...
#
#   sim_b737:   ... dataset.flights=60000 dataset.features.acd_every=5 sweep.epoch_scale=0.012
#   cmapss:     ... +experiment=multiclass_gru_cmapss sweep.epoch_scale=0.03
#   hust_cells: ... +experiment=multiclass_gru_hust sweep.epoch_scale=0.03
#
# On sim_b737 two trials tied (0.5422 and 0.5425), and we took the smaller network. On cmapss the
# default settings validate better than the search's best (0.895), and so are used in its place.
# The GRU's variants share its settings. Boosting and the life mixture had no search, and keep their
# defaults. `last_stage` is average precision where the last stage's AUC is saturated.
data:
  sim_b737:
    run: >-
      +experiment=multiclass_gru_b737 dataset.inputs=paper dataset.years=10 dataset.flights=100000
      dataset.test_share=0.58 dataset.features.acd_every=5
    about: >-
      A simulated fleet of the paper's size, with 40 aircraft and 10,000 flights a year. It trains
      on 4.2 years, and flies 5.8 more for the test. Told the hidden wear, a model reaches a macro
      AUC of about 0.67, which is the ceiling.
    events: test/removals
    seeds: [5]
    full_seeds: [10, 20, 40]
    names: &b737
      window: "31"
      neurons: "56"
      batch: "30"
      epochs: "5"
      rate: "0.0103589"
      last_stage: last_stage_auc
  sim_b737_noise:
    run: +experiment=multiclass_gru_b737 dataset.inputs=paper dataset.signal=0
    about: A simulated fleet of 12,000 flights with no wear, and so nothing to predict.
    seeds: [4]
    names: *b737
  cmapss:
    run: +experiment=multiclass_gru_cmapss dataset.inputs=paper
    about: NASA's C-MAPSS turbofans (FD001), which are simulated, in stages of 20 cycles.
    events: test/removals
    seeds: [4]
    full_seeds: [8, 16]
    names:
      window: "25"
      neurons: "100"
      batch: "16"
      epochs: "12"
      rate: "0.01"
      last_stage: ap/stage_6
  hust_cells:
    run: +experiment=multiclass_gru_hust dataset.inputs=paper
    about: >-
      77 lithium cells (Ma et al., 2022; features by Wang et al., 2024), in stages of 200 cycles.
      Their capacity is an indicator, which makes the task easy.
    real: true
    events: test/removals
    seeds: [4]
    full_seeds: [8]
    names:
      window: "31"
      neurons: "55"
      batch: "34"
      epochs: "15"
      rate: "0.0103589"
      last_stage: ap/stage_6

claims:
  - says: The GRU's macro AUC is above 0.5
    kind: measured
    where: Sections 5.1 and 5.3
    published: "0.52"
    data: &everywhere [sim_b737, cmapss, hust_cells]
    run: &tuned >-
      model.window={window} model.hidden_size={neurons} trainer.batch_size={batch}
      trainer.epochs={epochs} trainer.learning_rate={rate}
    metric: test/macro_auc
    margin: 0.005  # the paper's whole effect is 0.02
    against: [{value: 0.5}]
  - says: The GRU's micro AUC is above 0.5
    kind: measured
    where: Sections 5.1 and 5.3
    published: "0.72"
    data: *everywhere
    run: *tuned
    metric: test/micro_auc
    against: [{value: 0.5}]
  - says: The GRU's micro AUC is above that of always predicting the class frequencies
    kind: our question
    data: *everywhere
    metric: test/micro_auc
    winner: {run: *tuned}
    against: [{run: model=class_frequencies}]
  - says: "Accuracy falls away from the end of life: stage 6 is recognised more often than 5, 4 or 3"
    kind: measured
    where: Section 5.2
    published: over 55% correct in stage 6, then 20.9%, 18.3% and 14.2%
    data: *everywhere
    run: *tuned
    metric: test/sensitivity/stage_6
    against:
      - {metric: test/sensitivity/stage_5}
      - {metric: test/sensitivity/stage_4}
      - {metric: test/sensitivity/stage_3}
    built_in: &late_wear
      sim_b737: the simulator's wear starts late, and grows with the square of time
  - says: "The last stage is the easiest to predict: its AUC is above that of stage 0"
    kind: measured
    where: Section 5.3
    data: *everywhere
    run: *tuned
    metric: test/auc/stage_6
    against: [{metric: test/auc/stage_0}]
    built_in: *late_wear
  - says: Left-minus-right differencing helps
    kind: asserted
    where: Section 4.2
    data: [sim_b737]
    seeds: [3]
    run: *tuned
    metric: test/macro_auc
    against: [{run: dataset.features.difference=false}]
    built_in:
      sim_b737: the simulator gives both sides the same weather, which the difference removes
  - says: ACD helps, when it is fitted to the past only
    kind: asserted
    where: Section 4.2
    data: *everywhere
    run: *tuned
    metric: test/macro_auc
    winner: {run: dataset.features.acd=true}
    against: [{run: dataset.features.acd=false}]
  - says: Random-forest feature selection helps
    kind: asserted
    where: Section 4.2
    data: *everywhere
    run: *tuned
    metric: test/macro_auc
    winner: {run: dataset.features.select=8}
    against: [{run: dataset.features.select=null}]
  - says: Multiclass is preferable to binary, at telling the last stage from the rest
    kind: our question
    where: Section 2.5, which argues that it captures the different stages
    data: *everywhere
    run: *tuned
    metric: test/{last_stage}
    against: [{run: model=binary_gru}]
  - says: The genetic algorithm finds better settings than random search at equal budget
    kind: our question
    data: [cmapss]
    seeds: [5]
    # Short trials, so that there can be several pairs of searches.
    run: model.layers=1 trainer.max_batches=100
    sweep: {name: ga_search, settings: {population: 6, generations: 4, epoch_scale: 0.006}}
    metric: test/genetic
    against: [{metric: test/random}]
  - says: The GRU beats gradient boosting
    kind: our question
    data: *everywhere
    metric: test/macro_auc
    winner: {run: *tuned}
    against: [{run: model=stage_boosting}]
  - says: Our life mixture beats the GRU
    kind: our question
    data: *everywhere
    metric: test/macro_auc
    winner: {run: model=life_mixture}
    against: [{run: *tuned}]
    built_in: &our_form
      sim_b737: a hidden wear that sets the remaining life is our model's form
  - says: Our life mixture beats gradient boosting
    kind: our question
    data: *everywhere
    metric: test/macro_auc
    winner: {run: model=life_mixture}
    against: [{run: model=stage_boosting}]
    built_in: *our_form
  - says: Our two extra inputs, age and starting level, help the GRU
    kind: our question
    data: [cmapss, hust_cells]
    run: *tuned
    metric: test/macro_auc
    winner: {run: dataset.inputs=all}
    against: [{run: dataset.inputs=paper}]

comparisons:
  - title: the models
    text: >-
      Every model reads the paper's inputs. The GRU is tuned by the genetic search, and the others
      keep their defaults.
    data: *everywhere
    jobs: ["model=class_frequencies,stage_boosting,life_mixture", *tuned]
    summary: aeroprog.studies.health_stage.results.paper.ByModel
    metrics: [test/macro_auc, test/micro_auc, test/auc/stage_0, test/ap/stage_6]
    published:
      - {model: GRU, macro AUC: 0.52, micro AUC: 0.72, stage 0 AUC: 0.34, stage 6 AP: 0.51}
  - title: "Table 3: the genetic search"
    text: >-
      The paper gives its ranges, and not what it chose. We searched once per data set, with fewer
      epochs and 20 times the rate. On C-MAPSS our default settings validated better than the
      search's best, and are used. The scores are from fresh seeds.
    data: *everywhere
    jobs: [*tuned]
    summary: aeroprog.studies.health_stage.results.paper.Table3
    published:
      - window: 1 to 100
        neurons: 50 to 150
        batch size: 1 to 50
        epochs: 10 to 500
        learning rate: 0.0001 to 0.001
  - title: "Figure 13: how often each stage is recognised"
    data: *everywhere
    jobs: [*tuned]
    summary: aeroprog.studies.health_stage.results.paper.Recognised
    published:
      - {stage 6: over 55%, stage 5: 20.9%, stage 4: 18.3%, stage 3: 14.2%}
  - title: the protocols, with and without signal
    text: >-
      Fleets of 12,000 flights. With signal 0 there is nothing to predict, so a macro or last-stage
      AUC above 0.5 comes from the protocol.
    data: [sim_b737_noise]
    jobs:
      - >-
        protocol=forecast,paper dataset.signal=1,0 model.window={window}
        model.hidden_size={neurons} trainer.batch_size={batch} trainer.epochs={epochs}
        trainer.learning_rate={rate}
    metrics: [test/macro_auc, test/micro_auc, test/last_stage_auc]

redrawn:
  - data: sim_b737
    run: *tuned
    figures:
      weibull: time to removal, after Figure 2
      flight_signals: a flight's phases and its sensors, after Figure 5
      flight_regimes: a flight's regimes, after Figure 7
      indicators: indicators and maintenance, after Figures 8 to 10
      confusion_matrix: the confusion matrix, after Figure 13
      roc_and_precision_recall: ROC and precision-recall curves, after Figures 14 and 15
      risk_plots: risk plots, after Figure 16
