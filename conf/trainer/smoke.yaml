# Seconds: enough to see that everything runs.
defaults: [_common, _self_]
name: smoke
epochs: 2
max_batches: 8
