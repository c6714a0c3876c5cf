# A quadratic spline.
_target_: aeroprog.studies.upsampling.models.baselines.Spline
study: upsampling
reads: [protocol]
degree: 2
