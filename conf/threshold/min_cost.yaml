# The lowest cost of misses and false alerts, on validation data.
defaults: [_costs, _self_]
name: min_cost
