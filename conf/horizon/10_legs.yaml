# A removal within ten legs.
study: rare_failure
length: 10
unit: legs
