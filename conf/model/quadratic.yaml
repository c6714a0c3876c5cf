# A quadratic spline.
_target_: aeroprog.studies.upsampling.baselines.Spline
study: upsampling
reads: [protocol]
degree: 2
