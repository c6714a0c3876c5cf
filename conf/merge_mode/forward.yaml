# @package _global_
# One direction, from the oldest step to the newest.
merge_mode: forward
