# @package _global_
# The product of both directions' states.
merge_mode: mul
