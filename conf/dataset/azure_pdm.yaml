# Microsoft's public sample: a year of errors and failures on 100 simulated machines.
defaults: [_logs, _self_]
_target_: aeroprog.studies.rare_failure.datasets.public.AzurePdm
study: rare_failure
test_start: "2015-09-14"
