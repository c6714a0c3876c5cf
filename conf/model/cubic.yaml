# A not-a-knot cubic spline.
_target_: aeroprog.studies.upsampling.models.spline.Spline
study: upsampling
reads: [protocol]
degree: 3
