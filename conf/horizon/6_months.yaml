# A removal within six months.
study: part_removal
length: 6
unit: months
