# The paper gives the number of trees. The rest is ours.
trees: 200
min_leaf: 20
rows_per_tree: 5000  # null draws as many as there are
