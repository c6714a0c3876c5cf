# The eight samples nearest in time, weighted by inverse distance.
_target_: aeroprog.studies.upsampling.models.knn.Neighbours
study: upsampling
reads: [protocol]
k: 8
