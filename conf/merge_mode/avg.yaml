# @package _global_
# The mean of both directions' states.
merge_mode: avg
