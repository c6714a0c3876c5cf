# A simulated A330 fleet, with the paper's size and share of failures.
defaults: [_logs, _self_]
_target_: aeroprog.studies.rare_failure.datasets.own.SimulatedLogs
study: rare_failure
shares: {4000KS: 0.0043, 4000HA: 0.0047, 438HC: 0.0044}  # of legs within ten of a failure (published)
aircraft: 60  # published
years: 8.0  # published
legs_per_day: 2.94  # gives the published 360,575 legs before the test period
signal: 1.0  # 0 leaves nothing to predict
