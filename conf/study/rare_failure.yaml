_target_: aeroprog.studies.rare_failure.study.RareFailure
reads: [threshold, horizon, protocol]  # whatever the model
baselines: [message_count, message_boosting]  # fitted beside every model, simplest first
candidates: [message_count, message_boosting, precursor_net]  # for model=auto, simplest first
template:
  experiment: ae_cnn_bgru_a330
  overrides: [dataset.aircraft=30, dataset.years=3]
  dataset: own_logs
  settings: |
    scheduled_reasons: [scheduled]  # also covers Sched., PLANNED and the like; add your own codes
    components: null  # such as [4000KS, 438HC]; by default all that have enough failures
    # If your files or columns have other names, map them:
    # tables:
    #   messages: {file: acms.xlsx, columns: {asset: Tail, time: Logged, code: Fault}}
