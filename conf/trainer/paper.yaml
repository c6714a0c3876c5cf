# The published epochs, batch size and learning rate where given; otherwise ours.
defaults: [_common, _self_]
name: paper
checkpoint: true
