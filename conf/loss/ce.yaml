# Plain cross-entropy.
study: [rare_failure, health_stage]
name: ce
