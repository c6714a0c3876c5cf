# Baseline: always predict how common each health stage is.
_target_: aeroprog.studies.health_stage.models.baselines.ClassFrequencies
study: health_stage
reads: [horizon, protocol]
