# The eight samples nearest in time, weighted by inverse distance.
_target_: aeroprog.studies.upsampling.models.baselines.Neighbours
study: upsampling
reads: [protocol]
k: 8
