# What mistakes cost, in any one unit. Every rule has these, for the cost figure.
miss_cost: 10.0
false_alert_cost: 1.0
