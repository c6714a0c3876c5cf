# What the health-stage paper says, and the runs that test it.
title: Health stages
citation: >-
  Baptista and Prendinger, "Aircraft Engine Bleed Valve Prognostics Using Multiclass Gated Recurrent
  Unit", Aerospace 10(4), 354, 2023, doi:10.3390/aerospace10040354.
seeds: 5
data:
  sim_b737:
    run: +experiment=multiclass_gru_b737
    about: a simulated fleet of 40 aircraft, thinned to a fifth of the paper's flights.
    events: test/removals
  cmapss:
    run: +experiment=multiclass_gru_cmapss
    about: NASA's C-MAPSS turbofans (FD001), which are simulated.
    events: test/removals
claims:
  - says: The GRU's macro AUC exceeds 0.5
    kind: measured
    where: Sections 5.1 and 5.3
    published: "0.52"
    data: [sim_b737, cmapss]
    metric: test/macro_auc
    against: [{value: 0.5}]
  - says: The GRU's micro AUC exceeds 0.5
    kind: measured
    where: Sections 5.1 and 5.3
    published: "0.72"
    data: [sim_b737, cmapss]
    metric: test/micro_auc
    against: [{value: 0.5}]
  - says: The GRU's micro AUC exceeds that of always predicting the class frequencies
    kind: our question
    data: [sim_b737, cmapss]
    metric: test/micro_auc
    against: [{run: model=class_frequencies}]
  - says: "Accuracy rises toward the end of life: stage 6 is recognised more often than 3 to 5"
    kind: measured
    where: Section 5.2
    published: over 55% correct in stage 6, then 20.9%, 18.3% and 14.2%
    data: [sim_b737, cmapss]
    metric: test/sensitivity/stage_6
    against:
      - {metric: test/sensitivity/stage_5}
      - {metric: test/sensitivity/stage_4}
      - {metric: test/sensitivity/stage_3}
  - says: Left-minus-right differencing helps
    kind: asserted
    where: Section 4.2
    data: [sim_b737]
    metric: test/macro_auc
    against: [{run: dataset.features.difference=false}]
  - says: ACD helps, when it is fitted to the past only
    kind: asserted
    where: Section 4.2
    data: [sim_b737, cmapss]
    metric: test/macro_auc
    winner: {run: dataset.features.acd=true}
    against: [{run: dataset.features.acd=false}]
  - says: Random-forest feature selection helps
    kind: asserted
    where: Section 4.2
    data: [sim_b737, cmapss]
    metric: test/macro_auc
    winner: {run: dataset.features.select=8}
    against: [{run: dataset.features.select=null}]
  - says: Multiclass beats binary, at telling the last stage from the rest
    kind: asserted
    where: Section 2.5
    data: [sim_b737, cmapss]
    metric: test/last_stage_auc
    against: [{run: model=binary_gru}]
  - says: The genetic algorithm beats random search at equal budget
    kind: our question
    untestable: it compares whole searches; the report of +sweep=ga_search shows one such pair
  - says: The GRU beats gradient boosting
    kind: our question
    data: [sim_b737, cmapss]
    metric: test/macro_auc
    against: [{run: model=stage_boosting}]
  - says: Our life mixture beats the GRU
    kind: our question
    data: [sim_b737, cmapss]
    metric: test/macro_auc
    winner: {run: model=life_mixture}
    against: [{run: model=multiclass_gru}]
  - says: Our life mixture beats gradient boosting
    kind: our question
    data: [sim_b737, cmapss]
    metric: test/macro_auc
    winner: {run: model=life_mixture}
    against: [{run: model=stage_boosting}]
comparisons:
  - title: the models
    data: [sim_b737, cmapss]
    jobs: ["model=class_frequencies,stage_boosting,multiclass_gru,life_mixture"]
    metrics: [test/macro_auc, test/micro_auc, test/last_stage_auc, test/rmse_all_readings]
  - title: the protocols, with and without signal
    text: >-
      With signal 0 there is nothing to predict, so a macro or last-stage AUC above 0.5 comes from
      the protocol.
    data: [sim_b737]
    jobs: ["protocol=forecast,paper dataset.signal=1.0,0.0"]
    metrics: [test/macro_auc, test/micro_auc, test/last_stage_auc]
redrawn:
  - data: sim_b737
    figures:
      weibull: time to removal, after Figure 2
      flight_regimes: a flight's regimes, after Figure 7
      indicators: indicators and maintenance, after Figures 8 to 10
      confusion_matrix: the confusion matrix, after Figure 13
      roc_and_precision_recall: ROC and precision-recall curves, after Figures 14 and 15
      risk_plots: risk plots, after Figure 16
deviations:
  - The data is simulated or public. The default fleet has 12,000 flights; dataset.flights=60000 gives the paper's number.
  - The paper's text counts eleven regimes and its Table 1 lists ten. We use the ten, with our own rules on the discretes.
  - The change-point detector reads 15-second means of altitude and its rate. The paper also gives it the sensors.
  - Indicators are means per regime. The paper also merges regimes into three phases and uses other summary functions, which it does not name.
  - Under protocol=forecast, ACD is refitted at each reading to the last 50. The paper fits it to whole intervals between failures, which protocol=paper does.
  - Under protocol=forecast the GRU also reads each unit's age and starting level. dataset.features.life_context=false leaves them out.
  - On C-MAPSS, stages are 20 cycles, and ACD and selection are off by default.
  - Censored lives count through the probability of the stages still possible. The paper does not say how it treats them.
  - The paper gives no split. Ours tests on the last 30% of the period, and validates on held-out aircraft.
  - Training windows are shuffled, and each starts from the state in which its predecessor last ended. Prediction runs whole lives.
  - The paper gives ranges for its settings, but not the chosen values. The default schedule is shorter and has a higher learning rate than those ranges.
