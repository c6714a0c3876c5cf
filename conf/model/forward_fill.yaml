# Repeat the last recorded sample: the floor.
_target_: aeroprog.studies.upsampling.baselines.ForwardFill
study: upsampling
reads: [protocol]
