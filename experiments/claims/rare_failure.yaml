# What the rare-failure paper says, and the runs that test it.
title: Rare failures
citation: >-
  Dangut, Jennions, King and Skaf, "A rare failure detection model for aircraft predictive
  maintenance using a deep hybrid learning approach", Neural Computing and Applications 35(4), 2023,
  doi:10.1007/s00521-022-07167-8.
summary: >-
  An autoencoder, a convolution and a bidirectional GRU (AE-CNN-BGRU) warn of a component's removal
  ten legs ahead from maintenance messages alone. The paper finds it better than the same model
  without the convolution, and both better than a plain GRU, with fewer false positives.
margins:
  test/auc: 0.02
  test/ap: 0.02
  test/g_mean_precision_recall: 0.02
  # At the paper's rates of failure, this is about ten legs in alert or missed for ten failures.
  test/fpr: 0.0005
  test/fpr_at_half_recall: 0.0005
  test/log_loss: 5%
  test/reconstruction_error_ratio: 0.05
control: {data: sim_a330, run: dataset.signal=0}
data:
  sim_a330:
    run: +experiment=ae_cnn_bgru_a330 dataset.inputs=paper
    about: >-
      a simulated fleet of the paper's size. A quarter of its failures come without warning,
      and its ceiling is an AP of about 0.455.
    events: test/removals
    seeds: [4, 8]
    full_seeds: [8, 16, 32]
  sim_a320:
    run: +experiment=ae_cnn_bgru_a320 dataset.inputs=paper
    about: the same simulator, with the size and the rates of failure of the paper's second fleet.
    events: test/removals
    seeds: [4]
    full_seeds: [8, 16, 32]
  azure_pdm:
    run: +experiment=ae_cnn_bgru_azure dataset.inputs=paper
    about: >-
      Microsoft's public sample (CC BY 4.0), itself simulated, tested from four dates in turn. Every
      network's AUC is above 0.99, so only the other metrics can part them.
    events: test/removals
    seeds: [4, 8]
    full_seeds: [8, 16, 32]
    splits:
      - dataset.test_start=2015-09-14
      - dataset.test_start=2015-08-15
      - dataset.test_start=2015-07-15
      - dataset.test_start=2015-06-15
  lanl_failures:
    run: +experiment=ae_cnn_bgru_lanl dataset.inputs=paper
    about: >-
      interrupts of 65 cluster nodes (Los Alamos National Laboratory, LA-UR-05-7318). No model
      predicts much of them.
    real: true
    events: test/removals
    seeds: [3]
    full_seeds: [8]
  running_sum:
    run: dataset=toy_sequence model=bgru loss=ce trainer.epochs=30
    about: >-
      10,000 generated points, standing in for the paper's undescribed series. Is a sequence's
      running sum past a limit? Reading forward is enough to know.
    seeds: [6, 12]
    full_seeds: [8, 16, 32]
  above_median:
    run: dataset=toy_sequence dataset.task=above_median model=bgru loss=ce trainer.epochs=30
    about: the same points, with a harder question. Is a value above its sequence's median?
    seeds: [6, 12]
    full_seeds: [8, 16, 32]
claims:
  - says: AE-CNN-BGRU tells failures from healthy legs better than AE-BGRU
    kind: measured
    where: Figures 12 and 15
    published: AUC 0.822 against 0.737 on 4000KS, and 0.864 against 0.817 on 11HB
    data: [sim_a330, sim_a320, azure_pdm]
    metric: test/auc
    against: [{run: model=ae_bgru}]
    built_in:
      azure_pdm: every network's AUC is above 0.99 there, which forces a tie
  - says: Adding the convolution improves the g-mean
    kind: measured
    where: Table 2
    published: 77% against 67% on 4000KS
    data: [sim_a330, azure_pdm, lanl_failures]
    metric: test/g_mean_precision_recall
    against: [{run: model=ae_bgru}]
  - says: AE-BGRU is superior to the plain GRU
    kind: measured
    where: Table 2
    published: g-mean 67% against 53% on 4000KS
    data: [sim_a330, sim_a320, azure_pdm]
    metric: test/g_mean_precision_recall
    winner: {run: model=ae_bgru}
    against: [{run: model=gru}]
  - says: AE-CNN-BGRU reduces the GRU's false-positive rate
    kind: measured
    where: Section 5
    published: 0.011% against 0.5% on 4000KS
    data: [sim_a330]
    metric: test/fpr
    lower_is_better: true
    against: [{run: model=gru}]
  - says: AE-CNN-BGRU gives fewer false positives than the GRU, at equal recall
    kind: our question
    data: [sim_a330, azure_pdm]
    metric: test/fpr_at_half_recall
    lower_is_better: true
    against: [{run: model=gru}]
  - says: Concatenation is the best merge, as it has the lowest loss
    kind: measured
    where: Figure 10
    published: the lowest loss curve
    data: [above_median]
    metric: test/log_loss
    lower_is_better: true
    against: [{run: merge_mode=sum}, {run: merge_mode=mul}, {run: merge_mode=avg}]
    control: {run: dataset.signal=0}
  - says: Both directions have a lower loss than either one
    kind: measured
    where: Figure 11
    published: the lowest loss curve
    data: [running_sum, above_median]
    built_in:
      above_median: a sequence's median depends on the steps on both sides
    metric: test/log_loss
    lower_is_better: true
    against: [{run: merge_mode=forward}, {run: merge_mode=backward}]
    control: {run: dataset.signal=0}
  - says: Focal loss detects the rare class better than cross-entropy, plain or weighted
    kind: our question
    where: Section 5, which asserts that it helps
    data: [sim_a330, azure_pdm]
    metric: test/ap
    against: [{run: loss=ce}, {run: loss=weighted_ce}]
  - says: Legs before a failure have a higher reconstruction error than healthy ones
    kind: asserted
    where: Section 3.2.1
    data: [sim_a330, azure_pdm, lanl_failures]
    metric: test/reconstruction_error_ratio
    against: [{value: 1.0}]
    built_in:
      sim_a330: its warnings are extra messages, and a leg with more messages has a higher error
  - says: Predicting only where the autoencoder has detected a fault helps
    kind: asserted
    where: Section 3.2.1
    data: [sim_a330, azure_pdm]
    metric: test/ap
    winner: {run: model.gate=0.9}
    against: [{run: model.gate=null}]
  - says: A component with a higher share of failing legs has a higher false-negative rate
    kind: measured
    where: Section 5.4, Figure 17
    published: 0.000639 on 4000HA against 0.00011 on 4000KS, which are misses among all legs
    data: [sim_a330]
    # The paper's two shares lie too close to tell apart, so these are the ends of its range.
    run: "dataset.shares={4000KS:.0028,4000HA:.0064} dataset.components=[4000KS,4000HA]"
    metric: test/by_component/4000HA/missed_share
    margin: 0.0005
    against: [{metric: test/by_component/4000KS/missed_share}]
    seeds: [3]
    built_in:
      sim_a330: the paper's rate counts misses among all legs, so it follows the shares that we set
  - says: A network for each component beats the multi-class one
    kind: our question
    where: Section 4, which names both forms
    data: [sim_a330]
    full_only: [azure_pdm]
    metric: test/ap
    against: [{run: model.multiclass=true}]
  - says: AE-CNN-BGRU beats gradient boosting on the same inputs
    kind: our question
    data: [sim_a330, azure_pdm, lanl_failures]
    metric: test/ap
    against: [{run: model=message_boosting}]
  - says: Our precursor network beats AE-CNN-BGRU on the same inputs
    kind: our question
    data: [sim_a330, azure_pdm, lanl_failures]
    metric: test/ap
    winner: {run: model=precursor_net}
    against: [{run: model=ae_cnn_bgru}]
    built_in:
      sim_a330: a few codes warn of each component there, which is just what that network looks for
  - says: Part ages and attributes improve AE-CNN-BGRU
    kind: our question
    data: [azure_pdm, lanl_failures]
    metric: test/ap
    winner: {run: dataset.inputs=all}
    against: [{run: dataset.inputs=paper}]
  - says: With part ages and attributes on both sides, AE-CNN-BGRU beats gradient boosting
    kind: our question
    data: [azure_pdm]
    run: dataset.inputs=all
    metric: test/ap
    against: [{run: model=message_boosting}]
comparisons:
  - title: "Table 2 and Figures 12 to 17: three models on two fleets"
    text: >-
      The published rows are those that the paper's text quotes, on the airline's own data. It
      reports 6 to 15 failures a component, and our fleets have many more.
    data: [sim_a330, sim_a320]
    jobs: ["model=gru,ae_bgru,ae_cnn_bgru"]
    summary: aeroprog.studies.rare_failure.results.paper.Table2
    published:
      - {component: 4000KS, model: GRU, precision: 60%, recall: 55%, g-mean: 53%, false positive rate: 0.5%}
      - {component: 4000KS, model: AE-BGRU, precision: 72%, recall: 61%, g-mean: 67%, false positive rate: 0.091%, AUC: "0.737", caught: 8 of 11}
      - {component: 4000KS, model: AE-CNN-BGRU, precision: 90%, recall: 66%, g-mean: 77%, false positive rate: 0.011%, AUC: "0.822", caught: 10 of 11}
      - {component: 4000HA, model: AE-BGRU, caught: 7 of 13}
      - {component: 4000HA, model: AE-CNN-BGRU, caught: 10 of 13}
      - {component: 11HB, model: GRU, precision: 61%, recall: 51%, g-mean: 49%, false positive rate: 0.5%}
      - {component: 11HB, model: AE-BGRU, AUC: "0.817", caught: 4 of 6}
      - {component: 11HB, model: AE-CNN-BGRU, precision: 66%, recall: 59%, g-mean: 67%, false positive rate: 0.019%, AUC: "0.864", caught: 4 of 6}
  - title: "Figures 10 and 11: merge modes and directions, over 200 epochs"
    data: [above_median]
    jobs: ["merge_mode=concat,sum,mul,avg,forward,backward trainer.epochs=200"]
    seeds: 1
    metrics: [test/log_loss, test/ap]
    sweep: merge_mode
  - title: the models, on messages alone
    data: [sim_a330, azure_pdm]
    jobs: ["model=message_count,message_boosting,gru,ae_bgru,ae_cnn_bgru,precursor_net"]
    metrics: [test/ap, test/auc, test/precision, test/recall]
  - title: the models on a real log
    data: [lanl_failures]
    jobs: ["model=message_boosting,ae_bgru,ae_cnn_bgru,precursor_net", dataset.inputs=all]
    metrics: [test/ap, test/auc]
  - title: the protocols, with and without signal
    text: With signal 0 there is nothing to predict, so an AUC above 0.5 comes from the protocol.
    data: [sim_a330]
    jobs: ["protocol=forecast,paper dataset.signal=1.0,0.0"]
    seeds: 2
    metrics: [test/ap, test/auc, test/f1]
redrawn:
  - data: sim_a330
    figures:
      roc_and_precision_recall: ROC and precision-recall curves, beside the simple rules
      calibration_imbalance_reconstruction: calibration, misses and reconstruction error
