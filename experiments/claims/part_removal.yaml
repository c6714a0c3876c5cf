# What the part-removal paper says, and the runs that test it.
title: Part removals
citation: >-
  "Data-Driven Predictive Maintenance for Aircraft Components Through Sparse Event Logs",
  Aerospace 13(1), 110, https://www.mdpi.com/2226-4310/13/1/110.
seeds: 5
data:
  sim_mro:
    run: +experiment=latent_forest_mro
    about: a simulated fleet of the paper's size.
    events: test/removals
  titan_gpu:
    run: +experiment=deephit_titan
    about: real GPU records of Oak Ridge's Titan (Ostrouchov et al., SC20), with two part numbers.
    events: test/removals
  synthetic:
    run: +experiment=deephit_synthetic
    about: the simulated benchmark of DeepHit's authors (Lee et al., AAAI 2018).
  metabric:
    run: +experiment=deephit_metabric
    about: the METABRIC cohort, as prepared in the DeepSurv repository.
claims:
  - says: The latent forest beats DeepHit at each threshold, under the paper's protocol
    kind: measured
    where: Section 4.2, Figure 7
    data: [sim_mro]
    run: protocol=paper
    metric: test/f1_at_0.50
    against:
      - {run: model=deephit, metric: test/f1_at_0.10}
      - {run: model=deephit, metric: test/f1_at_0.25}
      - {run: model=deephit}
  - says: The latent forest beats DeepHit as a forecast
    kind: our question
    data: [sim_mro, titan_gpu]
    metric: test/auc
    winner: {run: model=latent_forest}
    against: [{run: model=deephit}]
  - says: The forest is the best latent classifier, under the paper's protocol
    kind: measured
    where: Sections 4.2 and 4.3
    data: [sim_mro]
    run: protocol=paper
    metric: test/f1_at_0.50
    against: [{run: model=latent_knn}, {run: model=latent_tree}]
  - says: The forest is the steadiest across part numbers, under the paper's protocol
    kind: measured
    where: Sections 4.2 and 4.3
    data: [sim_mro]
    run: protocol=paper
    metric: test/f1_iqr
    lower_is_better: true
    against: [{run: model=latent_knn}, {run: model=latent_tree}, {run: model=deephit}]
  - says: DeepHit's best F1 is at a threshold of 0.10, under the paper's protocol
    kind: measured
    where: Section 4.2
    data: [sim_mro]
    run: model=deephit protocol=paper
    metric: test/f1_at_0.10
    against: [{metric: test/f1_at_0.25}, {metric: test/f1_at_0.50}]
  - says: DeepHit's total count is closest at 0.25, under the paper's protocol
    kind: measured
    where: Section 4.2, Figures 11 to 13
    data: [sim_mro]
    run: model=deephit protocol=paper
    metric: test/count_error_at_0.25
    lower_is_better: true
    against: [{metric: test/count_error_at_0.10}, {metric: test/count_error_at_0.50}]
  - says: The forest's F1 falls from 3 to 12 months, under the paper's protocol
    kind: measured
    where: Section 4.3, Figure 14
    data: [sim_mro]
    run: protocol=paper
    metric: test/3_months/f1_at_0.50
    against: [{metric: test/12_months/f1_at_0.50}]
  - says: The forest's recall falls from 3 to 12 months, under the paper's protocol
    kind: measured
    where: Section 4.3, Figure 14
    data: [sim_mro]
    run: protocol=paper
    metric: test/3_months/recall_at_0.50
    against: [{metric: test/12_months/recall_at_0.50}]
  - says: The shared encoder helps rare part numbers, under the paper's protocol
    kind: asserted
    where: Sections 3.2 and 5
    data: [sim_mro]
    run: protocol=paper model.per_part_number=true model.trees=50
    metric: test/auc_rare
    against: [{run: model.latent_dim=null}]
  - says: A latent size of 16 is the best of 8, 16, 32 and 64, under the paper's protocol
    kind: asserted
    where: Section 4.1
    data: [sim_mro]
    run: protocol=paper model.trees=50
    metric: test/auc
    against: [{run: model.latent_dim=8}, {run: model.latent_dim=32}, {run: model.latent_dim=64}]
  - says: DeepHit beats a Weibull for each part number
    kind: our question
    data: [sim_mro, titan_gpu]
    metric: test/auc
    winner: {run: model=deephit}
    against: [{run: model=weibull}]
  - says: Our boosted hazards beat the paper's models
    kind: our question
    data: [sim_mro, titan_gpu]
    metric: test/auc
    winner: {run: model=boosted_hazards}
    against: [{run: model=deephit}, {run: model=latent_forest}]
  - says: Our boosted hazards beat both baselines
    kind: our question
    data: [sim_mro, titan_gpu]
    metric: test/auc
    winner: {run: model=boosted_hazards}
    against: [{run: model=weibull}, {run: model=raw_forest}]
comparisons:
  - title: the models
    text: AUC is a mean within part numbers. The demand ratio is the plan's over actual removals.
    data: [sim_mro, titan_gpu]
    jobs: ["model=weibull,raw_forest,latent_forest,deephit,boosted_hazards"]
    metrics: [test/auc, test/f1, test/c_td, test/12_months/demand_ratio]
  - title: the protocols, with and without signal
    text: With signal 0 there is nothing to predict, so an AUC above 0.5 comes from the protocol.
    data: [sim_mro]
    jobs: ["protocol=forecast,paper dataset.signal=1.0,0.0"]
    metrics: [test/auc, test/f1, test/12_months/auc]
  - title: latent size
    text: Under the paper's protocol, with forests of 50 trees.
    data: [sim_mro]
    jobs: ["protocol=paper model.trees=50 model.latent_dim=8,16,32,64,null"]
    metrics: [test/reconstruction_mse, test/auc_common, test/auc_rare]
    sweep: latent_dim
  - title: DeepHit on the survival benchmarks
    data: [synthetic, metabric]
    jobs: [""]
    metrics: [test/c_td, test/ibs]
redrawn:
  - data: sim_mro
    run: protocol=paper
    figures:
      records_per_part_number: removals per part number, after Figure 3
      scores_by_threshold: the forest's scores across part numbers, after Figures 7 and 14
      predicted_against_actual: the forest's predicted against actual counts, after Figure 10
deviations:
  - The data is simulated or public. The simulator matches the paper's size, share of removals and missing-value rates.
  - The default protocol is a forecast. The paper's label is the table that a row came from, and its split is random.
  - A fifth of the paper's training rows are kept for validation, which picks the threshold and the best epoch.
  - The paper does not say how its horizons were made. Under its protocol we export the records one horizon early, keep the fit, advance the installed test parts, and score what followed.
  - CONDITION is the state at installation. Table 1 gives the state at removal, which would leak.
  - In a forecast, DeepHit reads features as of installation, parts fitted before the records enter late, and risk is 1 - S(a + h) / S(a) in place of Eq. 5.
  - Eq. 3 omits that the earlier subject must have had that cause. pycox's ranking loss requires it. A batch is ranked on at most 256 rows.
  - DeepHit's 50 quantile bins, alpha and sigma (0.1 each) are ours, as are its input standardisation and its interpolation between 8 times (model.knots=null removes it).
  - Demand is the sum of risks. Eq. 7's count over a threshold is reported beside it.
  - The autoencoder's ReLU and weight decay of 1e-5 are ours.
  - Classifiers are pooled over part numbers (model.per_part_number=true separates them) and see at most 50,000 rows. In a forecast, a tree of the forest draws 5,000 rows and keeps 20 to a leaf.
  - The default schedules are 5 or 6 epochs of a one-cycle learning rate. trainer=paper runs the published 200.
