# DeepHit's likelihood + alpha * ranking. The paper gives neither value.
study: part_removal
name: deephit
alpha: 0.1
sigma: 0.1
