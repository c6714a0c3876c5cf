# What the upsampling paper says, and the runs that test it.
# Within a channel, mse_vs_linear ranks methods as R² does.
title: Upsampling
citation: >-
  "Enhancing Predictive Maintenance in Airborne Weapon Systems through Advanced Frequency
  Augmentation Techniques", Preprints.org 202405.1515, 2024.
seeds: 4
data:
  sim_sorties:
    run: +experiment=bilstm_sorties
    about: 138 simulated sorties, with the paper's statistics of vertical acceleration.
  launches:
    run: >-
      +experiment=bilstm_sorties dataset=own_signals dataset.path={data_dir}/fixed_wing_launches
      dataset.channels=[velocity_ned_mps[0],velocity_ned_mps[1],velocity_ned_mps[2],accel_body_mps2[0],accel_body_mps2[1],accel_body_mps2[2]]
    about: 138 real launches of a fixed-wing drone (Zipline). Acceleration is in the body frame.
    needs: fixed_wing_launches
claims:
  - says: Linear interpolation is best on every velocity
    kind: measured
    where: Section 3.1
    data: [sim_sorties]
    metric: test/mse_vs_linear  # 1 for linear, on each channel too
    lower_is_better: true
    winner: {run: model=linear}
    against:
      - {run: model=quadratic, metric: test/mse_vs_linear/velocity_x}
      - {run: model=quadratic, metric: test/mse_vs_linear/velocity_y}
      - {run: model=quadratic, metric: test/mse_vs_linear/velocity_z}
      - {run: model=cubic, metric: test/mse_vs_linear/velocity_x}
      - {run: model=cubic, metric: test/mse_vs_linear/velocity_y}
      - {run: model=cubic, metric: test/mse_vs_linear/velocity_z}
      - {run: model=knn, metric: test/mse_vs_linear/velocity_x}
      - {run: model=knn, metric: test/mse_vs_linear/velocity_y}
      - {run: model=knn, metric: test/mse_vs_linear/velocity_z}
      - {run: model=lstm, metric: test/mse_vs_linear/velocity_x}
      - {run: model=lstm, metric: test/mse_vs_linear/velocity_y}
      - {run: model=lstm, metric: test/mse_vs_linear/velocity_z}
      - {run: model=bilstm, metric: test/mse_vs_linear/velocity_x}
      - {run: model=bilstm, metric: test/mse_vs_linear/velocity_y}
      - {run: model=bilstm, metric: test/mse_vs_linear/velocity_z}
  - says: Linear interpolation is best on every velocity
    kind: measured
    where: Section 3.1
    data: [launches]
    metric: test/mse_vs_linear  # 1 for linear, on each channel too
    lower_is_better: true
    winner: {run: model=linear}
    against:
      - {run: model=quadratic, metric: "test/mse_vs_linear/velocity_ned_mps[0]"}
      - {run: model=quadratic, metric: "test/mse_vs_linear/velocity_ned_mps[1]"}
      - {run: model=quadratic, metric: "test/mse_vs_linear/velocity_ned_mps[2]"}
      - {run: model=cubic, metric: "test/mse_vs_linear/velocity_ned_mps[0]"}
      - {run: model=cubic, metric: "test/mse_vs_linear/velocity_ned_mps[1]"}
      - {run: model=cubic, metric: "test/mse_vs_linear/velocity_ned_mps[2]"}
      - {run: model=knn, metric: "test/mse_vs_linear/velocity_ned_mps[0]"}
      - {run: model=knn, metric: "test/mse_vs_linear/velocity_ned_mps[1]"}
      - {run: model=knn, metric: "test/mse_vs_linear/velocity_ned_mps[2]"}
      - {run: model=lstm, metric: "test/mse_vs_linear/velocity_ned_mps[0]"}
      - {run: model=lstm, metric: "test/mse_vs_linear/velocity_ned_mps[1]"}
      - {run: model=lstm, metric: "test/mse_vs_linear/velocity_ned_mps[2]"}
      - {run: model=bilstm, metric: "test/mse_vs_linear/velocity_ned_mps[0]"}
      - {run: model=bilstm, metric: "test/mse_vs_linear/velocity_ned_mps[1]"}
      - {run: model=bilstm, metric: "test/mse_vs_linear/velocity_ned_mps[2]"}
  - &bilstm_best
    says: The Bi-LSTM is best on acceleration x
    data: [sim_sorties]
    metric: test/mse_vs_linear/acceleration_x
    kind: measured
    where: Section 3.2
    lower_is_better: true
    against:
      - {run: model=linear}
      - {run: model=quadratic}
      - {run: model=cubic}
      - {run: model=knn}
      - {run: model=lstm}
  - <<: *bilstm_best
    says: The Bi-LSTM is best on acceleration x
    data: [launches]
    metric: "test/mse_vs_linear/accel_body_mps2[0]"
  - <<: *bilstm_best
    says: The Bi-LSTM is best on acceleration y
    data: [sim_sorties]
    metric: test/mse_vs_linear/acceleration_y
  - <<: *bilstm_best
    says: The Bi-LSTM is best on acceleration y
    data: [launches]
    metric: "test/mse_vs_linear/accel_body_mps2[1]"
  - <<: *bilstm_best
    says: The Bi-LSTM is best on acceleration z
    data: [sim_sorties]
    metric: test/mse_vs_linear/acceleration_z
  - <<: *bilstm_best
    says: The Bi-LSTM is best on acceleration z
    data: [launches]
    metric: "test/mse_vs_linear/accel_body_mps2[2]"
  - says: Of the three axes, z is the hardest for velocity
    kind: measured
    where: Section 3.1
    data: [sim_sorties]
    run: model=linear
    metric: test/r2/velocity_z
    lower_is_better: true
    against:
      - {metric: test/r2/velocity_x}
      - {metric: test/r2/velocity_y}
  - says: Of the three axes, z is the hardest for velocity
    kind: measured
    where: Section 3.1
    data: [launches]
    run: model=linear
    metric: "test/r2/velocity_ned_mps[2]"
    lower_is_better: true
    against:
      - {metric: "test/r2/velocity_ned_mps[0]"}
      - {metric: "test/r2/velocity_ned_mps[1]"}
  - says: Of the three axes, z is the hardest for acceleration
    kind: measured
    where: Section 3.2
    data: [sim_sorties]
    run: model=linear
    metric: test/r2/acceleration_z
    lower_is_better: true
    against:
      - {metric: test/r2/acceleration_x}
      - {metric: test/r2/acceleration_y}
  - says: Of the three axes, z is the hardest for acceleration
    kind: measured
    where: Section 3.2
    data: [launches]
    run: model=linear
    metric: "test/r2/accel_body_mps2[2]"
    lower_is_better: true
    against:
      - {metric: "test/r2/accel_body_mps2[0]"}
      - {metric: "test/r2/accel_body_mps2[1]"}
  - says: KNN beats the LSTM on vertical acceleration
    kind: measured
    where: Section 3.2
    data: [sim_sorties]
    metric: test/mse_vs_linear/acceleration_z
    lower_is_better: true
    winner: {run: model=knn}
    against: [{run: model=lstm}]
  - says: KNN beats the LSTM on vertical acceleration
    kind: measured
    where: Section 3.2
    data: [launches]
    metric: "test/mse_vs_linear/accel_body_mps2[2]"
    lower_is_better: true
    winner: {run: model=knn}
    against: [{run: model=lstm}]
  - says: Channels that vary more from step to step are harder to restore
    kind: asserted
    where: Section 4
    published: acceleration z is the hardest, with a standard deviation of differences of 0.3143
    data: [sim_sorties, launches]
    run: model=linear
    metric: test/roughness_vs_error
    against: [{value: 0.0}]
  - says: Our cross-channel model beats the Bi-LSTM
    kind: our question
    data: [sim_sorties, launches]
    metric: test/mse_vs_linear
    lower_is_better: true
    winner: {run: model=cross_channel}
    against: [{run: model=bilstm}]
  - says: Our cross-channel model beats every interpolation
    kind: our question
    data: [sim_sorties, launches]
    metric: test/mse_vs_linear
    lower_is_better: true
    winner: {run: model=cross_channel}
    against: [{run: model=linear}, {run: model=quadratic}, {run: model=cubic}, {run: model=knn}]
comparisons:
  - &models
    title: the models on simulated sorties
    data: [sim_sorties]
    jobs: ["model=cross_channel,forward_fill,linear,quadratic,cubic,knn,lstm,bilstm"]
    metrics: [test/mse_vs_linear, test/worst_mse_vs_linear, test/peak_mse_vs_linear, test/r2]
    sweep: per_axis
  - <<: *models
    title: the models on real launches
    data: [launches]
  - title: the protocols, with and without signal
    text: >-
      Nearest neighbours. With signal 0 the channels are white noise, so an R² above zero comes
      from scoring the kept samples.
    data: [sim_sorties]
    jobs: ["model=knn protocol=forecast,paper dataset.signal=1.0,0.0"]
    metrics: [test/r2, test/sape_mean]
redrawn:
  - data: sim_sorties
    run: model=cross_channel
    figures:
      distributions: the channels' distributions, after Figure 1
deviations:
  - The data is simulated, or from a drone. Our copy of the paper lacks its tables, so the sample rate and the length of a sortie are ours, and there are no published scores to set beside ours.
  - Scores cover the removed samples only, in physical units. protocol=paper adds the kept ones.
  - Eq. 10 lacks its "1 -". We use the usual R². SAPE is 0 where both values are 0.
  - Channels are standardised on the training flights, and model=auto chooses on validation flights.
  - The LSTMs see overlapping windows of 128 samples, of which the middle 96 count. The paper gives no window or batch size.
  - The LSTMs run in PyTorch, with dropout between their layers and orthogonal input and recurrent weights. Kept samples are passed through unchanged.
  - The default schedule is 1,200 steps of one network that all channels share. trainer=paper fits one each, for up to 4,000 epochs.
  - Nothing is filled across flights, or across a gap of more than 2.5 slow steps.
