# @package _global_
# The paper to the letter, tagged as leaky where it is.
protocol: paper
