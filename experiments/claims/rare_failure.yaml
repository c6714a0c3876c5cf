# What the rare-failure paper says, and the runs that test it.
title: Rare failures
citation: >-
  Dangut, Jennions, King and Skaf, "A rare failure detection model for aircraft predictive
  maintenance using a deep hybrid learning approach", Neural Computing and Applications 35(4), 2023,
  doi:10.1007/s00521-022-07167-8.
seeds: 5
data:
  sim_a330:
    run: +experiment=ae_cnn_bgru_a330
    about: a simulated fleet of the paper's size.
    events: test/removals
  azure_pdm:
    run: +experiment=ae_cnn_bgru_azure
    about: Microsoft's public sample (CC BY 4.0), itself simulated.
    events: test/removals
  toy_sequence:
    run: dataset=toy_sequence model=bgru loss=ce trainer.epochs=30
    about: 10,000 generated points, standing in for the paper's undescribed series.
claims:
  - says: AE-CNN-BGRU beats AE-BGRU
    kind: measured
    where: Table 2
    published: AUC 0.822 against 0.737 on 4000KS
    data: [sim_a330, azure_pdm]
    metric: test/auc
    against: [{run: model=ae_bgru}]
  - says: AE-BGRU beats the plain GRU
    kind: measured
    where: Table 2
    published: precision 72% and recall 61% against 60% and 55% on 4000KS
    data: [sim_a330, azure_pdm]
    metric: test/ap
    winner: {run: model=ae_bgru}
    against: [{run: model=gru}]
  - says: AE-CNN-BGRU gives fewer false positives than the GRU, at equal recall
    kind: measured
    where: Section 5
    data: [sim_a330, azure_pdm]
    metric: test/fpr_at_half_recall
    lower_is_better: true
    against: [{run: model=gru}]
  - says: Concatenation is the best merge
    kind: measured
    where: Figure 10
    published: the lowest loss curve
    data: [toy_sequence]
    metric: test/brier
    lower_is_better: true
    against: [{run: merge_mode=sum}, {run: merge_mode=mul}, {run: merge_mode=avg}]
  - says: Both directions beat either one
    kind: measured
    where: Figure 11
    published: the lowest loss curve
    data: [toy_sequence]
    metric: test/brier
    lower_is_better: true
    against: [{run: merge_mode=forward}, {run: merge_mode=backward}]
  - says: Focal loss helps
    kind: asserted
    where: Section 5
    data: [sim_a330, azure_pdm]
    metric: test/ap
    against: [{run: loss=ce}, {run: loss=weighted_ce}]
  - says: Legs before a failure reconstruct worse than healthy ones
    kind: asserted
    where: Section 3.2.1
    data: [sim_a330, azure_pdm]
    metric: test/reconstruction_error_ratio
    against: [{value: 1.0}]
  - says: Misses vary with the imbalance ratio
    kind: measured
    where: Section 5
    untestable: >-
      it names no direction, and a component's ratio changes together with its precursors; the
      figure is redrawn
  - says: AE-CNN-BGRU beats gradient boosting
    kind: our question
    data: [sim_a330, azure_pdm]
    metric: test/ap
    against: [{run: model=message_boosting}]
  - says: Our precursor network beats AE-CNN-BGRU
    kind: our question
    data: [sim_a330, azure_pdm]
    metric: test/ap
    winner: {run: model=precursor_net}
    against: [{run: model=ae_cnn_bgru}]
comparisons:
  - title: the models
    data: [sim_a330, azure_pdm]
    jobs: ["model=message_count,message_boosting,gru,ae_bgru,ae_cnn_bgru,precursor_net"]
    metrics: [test/ap, test/auc, test/precision, test/recall]
  - title: the protocols, with and without signal
    text: With signal 0 there is nothing to predict, so an AUC above 0.5 comes from the protocol.
    data: [sim_a330]
    jobs: ["protocol=forecast,paper dataset.signal=1.0,0.0"]
    metrics: [test/ap, test/auc, test/f1]
  - title: merge modes, after Figures 10 and 11
    data: [toy_sequence]
    jobs: ["merge_mode=concat,sum,mul,avg,forward,backward"]
    metrics: [test/ap, test/brier]
    sweep: merge_mode
redrawn:
  - data: sim_a330
    figures:
      roc_and_precision_recall: ROC and precision-recall curves
      confusion_matrix: confusion matrices
      calibration_imbalance_reconstruction: misses against imbalance, and reconstruction error
deviations:
  - The data is simulated or public. The simulator matches the paper's row counts and positive shares, which imply many more failures than the 6 to 15 that it reports.
  - A row is a leg, quiet ones included, and a window is the last 20 legs with one output at its end.
  - Layer sizes are ours, in place of Eq. 12's K-fold rule. The paper gives no schedule, so both are ours.
  - The autoencoder's code and error are whitened, and all steps pass to the next network. model.gate restores the hard gating.
  - The default schedule trains on all positive steps and a weighted sample of the negative ones.
  - Eq. 11 misplaces its exponent. We use -w (1 - p)^2 ln p.
  - Both of the paper's definitions of the g-mean are reported, under separate names.
  - Thresholds come from forecasts made before the test period, labels never cross a split, and messages logged during a removal count after it.
