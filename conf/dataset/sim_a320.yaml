# A simulated A320 fleet, with the paper's size and share of failures.
defaults: [_logs, _self_]
_target_: aeroprog.studies.rare_failure.datasets.own.SimulatedLogs
study: rare_failure
shares: {11HB: 0.0028, 10HQ: 0.0031, 1TX1: 0.0064}  # of legs within ten of a failure (published)
aircraft: 60  # published
years: 8.0  # published
legs_per_day: 3.18  # gives the published 389,829 legs before the test period
signal: 1.0  # 0 leaves nothing to predict
