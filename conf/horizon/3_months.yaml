# A removal within three months.
study: part_removal
length: 3
unit: months
