# Repeat the last recorded sample: the floor.
_target_: aeroprog.studies.upsampling.models.baselines.ForwardFill
study: upsampling
reads: [protocol]
