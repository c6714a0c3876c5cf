# Public and real: interrupts of 65 cluster nodes at Los Alamos, 1997 to 2005.
defaults: [_logs, _self_]
_target_: aeroprog.studies.rare_failure.datasets.public.LanlFailures
study: rare_failure
