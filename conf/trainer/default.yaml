# The quickest schedule that reaches the model's own best score.
defaults: [_common, _self_]
name: default
