# A removal within a day.
study: rare_failure
length: 1
unit: days
