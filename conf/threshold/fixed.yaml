# Alert at a probability of threshold.value or more.
defaults: [_costs, _self_]
name: fixed
value: 0.5
