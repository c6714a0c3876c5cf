"""Part removals: DeepHit against latent-space classifiers, through to a spares plan."""
