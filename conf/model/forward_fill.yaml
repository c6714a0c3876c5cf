# Repeat the last recorded sample: the floor.
_target_: aeroprog.studies.upsampling.models.forward_fill.ForwardFill
study: upsampling
reads: [protocol]
