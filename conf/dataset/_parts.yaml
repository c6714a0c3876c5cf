# The settings of installation records, and of their spares plan.
defaults: [_period, _self_]
service_level: 0.95
turnaround_days: 60
backtest: true  # false saves the seconds that a run spends on back-testing the plan
inputs: null  # paper: no model reads the part number; all: every model does; null: each its own
