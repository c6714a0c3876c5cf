# @package _global_
# The sum of both directions' states.
merge_mode: sum
