# A removal within a year.
study: part_removal
length: 12
unit: months
