# A removal within a week.
study: rare_failure
length: 7
unit: days
