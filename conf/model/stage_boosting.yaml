# Baseline: gradient boosting on smoothed indicators.
_target_: aeroprog.studies.health_stage.models.stage_boosting.GradientBoosting
study: health_stage
reads: [horizon, protocol]
spans: [10, 30, 90]  # of the moving averages, in readings
trees: 150  # at most; it stops early on validation data
leaves: 15
learning_rate: 0.1
