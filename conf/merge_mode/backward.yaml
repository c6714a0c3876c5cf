# @package _global_
# One direction, from the newest step to the oldest.
merge_mode: backward
