# A quadratic spline.
_target_: aeroprog.studies.upsampling.models.spline.Spline
study: upsampling
reads: [protocol]
degree: 2
