# What the part-removal paper says, and the runs that test it.
title: Part removals
citation: >-
  "Data-Driven Predictive Maintenance for Aircraft Components Through Sparse Event Logs",
  Aerospace 13(1), 110, https://www.mdpi.com/2226-4310/13/1/110.
summary: >-
  From an airline's installation records, classifiers on a shared autoencoder's code predict
  removals better than DeepHit, and the random forest is the best and the steadiest across part
  numbers. DeepHit depends on its threshold, and all scores fall as the horizon grows.
margins:
  test/: 0.02  # AUC, F1, recall, accuracy and the spread of F1
  test/count_error: 0.05  # a share of the true count
control: {data: sim_mro, run: dataset.signal=0.0}
longer: trainer.epochs
data:
  sim_mro:
    run: +experiment=latent_forest_mro dataset.backtest=false
    about: >-
      a simulated fleet of the paper's size. Its hidden truth gives a forecast an AUC of 0.71 at
      best (scripts/ceiling_part_removal.py).
    events: test/removals
    seeds: [4, 8]
    full_seeds: [8, 16, 32]
  titan_gpu:
    run: +experiment=deephit_titan dataset.backtest=false
    about: >-
      GPU records of Oak Ridge's Titan (Ostrouchov et al., SC20), with two part numbers, forecast
      from three dates.
    real: true
    events: test/removals
    seeds: [6]
    full_seeds: [12]
    splits:
      - dataset.test_start=2017-08-01 dataset.records_end=2018-08-01
      - dataset.test_start=2018-02-01 dataset.records_end=2019-02-01
      - dataset.test_start=2018-07-15 dataset.records_end=2019-07-15
  kitchener_mains:
    run: +experiment=deephit_mro dataset=kitchener_mains dataset.backtest=false
    about: water mains of the City of Kitchener and their breaks, forecast from seven dates.
    real: true
    events: test/removals
    seeds: [4]
    full_seeds: [8]
  madison_buses:
    run: +experiment=deephit_mro dataset=madison_buses dataset.backtest=false
    about: bus engines of Madison Metro (Rust, Econometrica 1987), forecast from three dates.
    real: true
    events: test/removals
    seeds: [4]
    full_seeds: [8]
  synthetic:
    run: +experiment=deephit_synthetic jackknife=false
    about: the simulated benchmark of DeepHit's authors (Lee et al., AAAI 2018).
    seeds: [3]
  metabric:
    run: +experiment=deephit_metabric jackknife=false
    about: the METABRIC cohort, as prepared in the DeepSurv repository.
    real: true
    seeds: [3]
claims:
  # The paper scores each part number. Its classifiers vote, which is a threshold of 0.50.
  - says: The latent forest beats DeepHit at each threshold, under the paper's protocol
    kind: measured
    where: Section 4.2, Figure 7
    data: [sim_mro]
    run: &paper protocol=paper dataset.inputs=paper
    metric: test/f1_at_0.50
    against:
      - {run: model=deephit, metric: test/f1_at_0.10}
      - {run: model=deephit, metric: test/f1_at_0.25}
      - {run: model=deephit}
  - says: The forest is the best latent classifier, under the paper's protocol
    kind: measured
    where: Sections 4.2 and 4.3
    data: [sim_mro]
    run: *paper
    metric: test/f1_at_0.50
    against: [{run: model=latent_knn}, {run: model=latent_tree}]
  - says: The forest is the steadiest across part numbers, under the paper's protocol
    kind: measured
    where: Sections 4.2 and 4.3
    data: [sim_mro]
    run: *paper
    metric: test/f1_iqr_at_0.50
    lower_is_better: true
    seeds: &more [4, 8, 16]
    against:
      - {run: model=latent_knn}
      - {run: model=latent_tree}
      - {run: model=deephit, metric: test/f1_iqr_at_0.10}
  - says: DeepHit's best F1 is at a threshold of 0.10, under the paper's protocol
    kind: measured
    where: Section 4.2
    data: [sim_mro]
    run: &deephit protocol=paper dataset.inputs=paper model=deephit
    metric: test/f1_at_0.10
    seeds: [4, 12, 32]
    against: [{metric: test/f1_at_0.25}, {metric: test/f1_at_0.50}]
  - says: DeepHit's total count is closest at 0.25, under the paper's protocol
    kind: measured
    where: Section 4.2, Figures 11 to 13
    data: [sim_mro]
    run: *deephit
    metric: test/count_error_at_0.25
    lower_is_better: true
    seeds: *more
    against: [{metric: test/count_error_at_0.10}, {metric: test/count_error_at_0.50}]
  - says: The forest's F1 falls from 3 to 12 months, under the paper's protocol
    kind: measured
    where: Section 4.3, Figure 14
    data: [sim_mro]
    run: *paper
    metric: test/3_months/f1_at_0.50
    seeds: *more
    against: [{metric: test/12_months/f1_at_0.50}]
    built_in:
      sim_mro: the forest is near chance on installed parts, so its F1 follows the share that come off
  - says: The forest's accuracy falls from 3 to 12 months, under the paper's protocol
    kind: measured
    where: Section 4.3, Figure 14
    data: [sim_mro]
    run: *paper
    metric: test/3_months/accuracy_at_0.50
    seeds: *more
    against: [{metric: test/12_months/accuracy_at_0.50}]
  - says: The forest's recall falls from 3 to 12 months, under the paper's protocol
    kind: measured
    where: Section 4.3, Figure 14
    data: [sim_mro]
    run: *paper
    metric: test/3_months/recall_at_0.50
    seeds: *more
    against: [{metric: test/12_months/recall_at_0.50}]
  - says: The shared encoder helps the classifiers of rare part numbers, under the paper's protocol
    kind: asserted
    where: Sections 3.2 and 5
    data: [sim_mro]
    run: protocol=paper dataset.inputs=paper model.per_part_number=true model.trees=25
    metric: test/f1_rare_at_0.50
    against: [{run: model.latent_dim=null}]
  - says: A latent size of 16 separates the classes best of 8, 16, 32 and 64, under the paper's protocol
    kind: our question
    where: Section 4.1, which weighs this against reconstruction
    data: [sim_mro]
    run: protocol=paper dataset.inputs=paper model.trees=50
    metric: test/auc
    against: [{run: model.latent_dim=8}, {run: model.latent_dim=32}, {run: model.latent_dim=64}]
  - says: The latent forest beats DeepHit as a forecast
    kind: our question
    data: [sim_mro, titan_gpu, kitchener_mains]
    run: dataset.inputs=paper
    metric: test/auc
    winner: {run: model=latent_forest}
    against: [{run: model=deephit}]
  - says: Telling DeepHit the part number helps it
    kind: our question
    data: [sim_mro]
    run: model=deephit
    metric: test/auc
    winner: {run: dataset.inputs=all}
    against: [{run: dataset.inputs=paper}]
  # A Weibull can be below chance, and beating it would then say nothing.
  - says: DeepHit beats a Weibull for each part number, and chance
    kind: our question
    data: [sim_mro, titan_gpu, kitchener_mains]
    run: dataset.inputs=all
    metric: test/auc
    winner: {run: model=deephit}
    against: [{run: model=weibull}, {value: 0.5}]
    built_in:
      sim_mro: the simulator's lives are Weibulls, which is the rival's form
  - says: Our boosted hazards beat the paper's models
    kind: our question
    data: [sim_mro, titan_gpu]
    full_only: [kitchener_mains]
    run: dataset.inputs=all
    metric: test/auc
    winner: {run: model=boosted_hazards}
    against: [{run: model=deephit}, {run: model=latent_forest}]
    built_in: &weibull_lives
      sim_mro: the simulator's lives are Weibulls with multiplied hazards, which is our model's form
  - says: Our boosted hazards beat both baselines
    kind: our question
    data: [sim_mro, titan_gpu]
    full_only: [kitchener_mains]
    run: dataset.inputs=all
    metric: test/auc
    winner: {run: model=boosted_hazards}
    against: [{run: model=weibull}, {run: model=raw_forest}]
    built_in: *weibull_lives
  - says: Real records tell which parts of a part number come off, better than chance
    kind: our question
    data: [kitchener_mains, madison_buses]
    run: dataset.inputs=all model=boosted_hazards
    metric: test/auc
    against: [{value: 0.5}]
comparisons:
  - title: Figures 7 to 17
    text: >-
      Under the paper's protocol. The table has the medians over the part numbers of all seeds, as
      do the boxes; the paper prints no scores. In Figures 8 to 13 and 15 to 17 a point is a part
      number in one seed, and a title gives the predicted total over the actual one.
    data: [sim_mro]
    jobs: ["protocol=paper dataset.inputs=paper model=latent_knn,latent_tree,latent_forest,deephit"]
    summary: aeroprog.studies.part_removal.results.paper.PaperFigures
  - title: the models
    text: As forecasts, with the part number given to all. AUC is a mean within part numbers.
    data: [sim_mro, titan_gpu, kitchener_mains]
    jobs: ["dataset.inputs=all model=weibull,raw_forest,latent_forest,deephit,boosted_hazards"]
    seeds: 3
    metrics: [test/auc, test/f1, test/c_td, test/count_ratio]
  - title: the models on a small fleet
    text: The same on 162 buses. The networks get more epochs, since each has only a few steps.
    data: [madison_buses]
    jobs:
      - dataset.inputs=all model=weibull,raw_forest,boosted_hazards
      - dataset.inputs=all model=latent_forest,deephit_small trainer.epochs=40 trainer.batch_size=64
    seeds: 3
    metrics: [test/auc, test/f1, test/c_td, test/count_ratio]
  - title: the protocols, with and without signal
    text: With signal 0 there is nothing to predict, so an AUC above 0.5 comes from the protocol.
    data: [sim_mro]
    jobs: ["dataset.inputs=paper protocol=forecast,paper dataset.signal=1.0,0.0"]
    metrics: [test/auc, test/f1, test/12_months/auc]
  - title: latent size
    text: Under the paper's protocol, with forests of 50 trees.
    data: [sim_mro]
    jobs: ["protocol=paper dataset.inputs=paper model.trees=50 model.latent_dim=8,16,32,64,null"]
    metrics: [test/reconstruction_mse, test/auc_common, test/auc_rare]
    sweep: latent_dim
  - title: DeepHit on the survival benchmarks
    data: [synthetic, metabric]
    jobs: [""]
    metrics: [test/c_td, test/ibs]
redrawn:
  - data: sim_mro
    run: model=weibull
    figures:
      records_per_part_number: removals per part number, after Figure 3
