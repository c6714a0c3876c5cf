# Cross-entropy that stresses the rare class.
study: rare_failure
name: weighted_ce
positive_weight: 5.0
