# The fewest misses within a budget of false alerts, on validation data.
defaults: [_costs, _self_]
name: alert_budget
false_alerts_per_1000: 1.0
