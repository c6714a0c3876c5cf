# Baseline: always predict how common each health stage is.
_target_: aeroprog.studies.health_stage.models.class_frequencies.ClassFrequencies
study: health_stage
reads: [horizon, protocol]
