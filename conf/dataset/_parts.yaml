# The settings of installation records, and of their spares plan.
defaults: [_period, _self_]
service_level: 0.95
turnaround_days: 60
