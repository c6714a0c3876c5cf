_target_: aeroprog.studies.rare_failure.study.RareFailure
reads: [threshold, horizon, protocol]  # whatever the model
# Both lists go from the simplest. Baselines are fitted beside every model; candidates by model=auto.
baselines: [past_rate, recent_failures, message_count, message_boosting]
candidates: [past_rate, recent_failures, message_count, message_boosting, pooled_boosting, precursor_net]
template:
  experiment: ae_cnn_bgru_a330
  overrides:  # parts fail more often than the paper's, so that the last day has alerts to show
    - dataset.aircraft=30
    - dataset.years=1.5
    - "dataset.shares={4000KS:.03,4000HA:.03,438HC:.03}"
  dataset: own_logs
  settings: |
    scheduled_reasons: [scheduled]  # also covers Sched., PLANNED and the like; add your own codes
    components: null  # such as [4000KS, 438HC]; by default all that have enough failures
    # If your files or columns have other names, map them:
    # tables:
    #   messages: {file: acms.xlsx, columns: {asset: Tail, time: Logged, code: Fault}}
