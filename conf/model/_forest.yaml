# The paper gives the number of trees. The rest is ours.
trees: 200
min_leaf: null  # 20 in a forecast, and 1 under protocol=paper
rows_per_tree: null  # 5,000 in a forecast, and all under protocol=paper
