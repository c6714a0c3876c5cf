# Your own messages and removals, with legs and assets if you have them.
defaults: [_files, _logs, _self_]
_target_: aeroprog.studies.rare_failure.datasets.own.OwnLogs
study: rare_failure
