# Plain cross-entropy.
study: rare_failure
name: ce
