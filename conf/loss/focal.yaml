# Cross-entropy that stresses the rare class and the rows that are still wrong.
study: rare_failure
name: focal
gamma: 2.0
positive_weight: 5.0
