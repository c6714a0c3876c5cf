# Tuned for time to result.
defaults: [_common, _self_]
name: default
