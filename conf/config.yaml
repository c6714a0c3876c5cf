defaults:
  - _self_
  - dataset: sim_a330
  - model: ae_cnn_bgru
  - loss: focal
  - merge_mode: concat
  - threshold: best_f1
  - horizon: 10_legs
  - protocol: forecast
  - trainer: default
  - override hydra/launcher: joblib
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0
output_dir: outputs  # holds mlflow.db and everything else that a run writes
data_dir: null  # public data; by default $AEROPROG_DATA_DIR, else the user's cache folder
report: true  # false leaves out the baselines, the figures and report.html
refit: true  # on your own files, the saved model then learns from all the records
jackknife: false  # true also scores without each twentieth of the test units, for reproduce
force: false  # true makes a sweep rerun the jobs that already finished

mlflow:
  experiment: null  # by default $MLFLOW_EXPERIMENT_NAME, else the study's name
  run_name: null
  tags: {}

hydra:
  output_subdir: null  # MLflow keeps the config
  sweeper:
    params: {}
  sweep:
    subdir: .
