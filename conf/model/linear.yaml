# Linear interpolation.
_target_: aeroprog.studies.upsampling.baselines.Spline
study: upsampling
reads: [protocol]
degree: 1
