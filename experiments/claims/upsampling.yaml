# What the upsampling paper says, and the runs that test it.
#
# The paper ranks by R² and by mean SAPE. R² is saturated, at over 0.9999 on a velocity, so we compare
# 1 - R²: `unexplained`, or `mse_vs_linear`, which is 1 - R² over linear's. `sape_vs_linear` is the mean
# SAPE over linear's. Each channel has its own network, so an LSTM's job takes only the channels in question.
title: Upsampling
citation: >-
  "Enhancing Predictive Maintenance in Airborne Weapon Systems through Advanced Frequency
  Augmentation Techniques", Preprints.org 202405.1515, 2024.
summary: >-
  Six methods restore an aircraft's velocity and acceleration from a quarter of their samples. By R²
  and by symmetric percentage error (SAPE), linear interpolation is best for velocity, and a Bi-LSTM
  for acceleration. The vertical axis is the hardest, which the paper puts down to its variability.
margins:
  test/mse_vs_linear: 5%
  test/unexplained: 5%
  test/sape: 5%
  test/roughness_slope: 0.1
# White noise is no control for a contest of methods: there, smoothing truly beats interpolation.
control: {winner: model=forward_fill}
longer: trainer.max_batches  # longer epochs, so that early stopping also waits three times as long
data:
  sim_sorties:
    run: +experiment=bilstm_sorties
    about: 138 simulated sorties, with the paper's statistics of vertical acceleration.
    seeds: [3, 6]
    full_seeds: [8, 16]
    names:
      vx: velocity_x
      vy: velocity_y
      vz: velocity_z
      ax: acceleration_x
      ay: acceleration_y
      az: acceleration_z
  launches:
    run: >-
      +experiment=bilstm_sorties dataset=own_signals dataset.path={data_dir}/fixed_wing_launches
      dataset.channels=[{vx},{vy},{vz},{ax},{ay},{az}]
    about: 138 launches of a fixed-wing drone (Zipline), 19 of them tested. Acceleration is in the body frame.
    real: true
    needs: fixed_wing_launches
    seeds: [3]
    full_seeds: [6]
    names:
      vx: velocity_ned_mps[0]
      vy: velocity_ned_mps[1]
      vz: velocity_ned_mps[2]
      ax: accel_body_mps2[0]
      ay: accel_body_mps2[1]
      az: accel_body_mps2[2]
  nanobench:
    run: +experiment=bilstm_sorties dataset=nanobench
    about: 36 flights of a small quadrotor (NanoBench's authors), five of them tested. Acceleration is in the body frame.
    real: true
    seeds: [3]
    full_seeds: [6]
    names: {vx: vx, vy: vy, vz: vz, ax: imu_acc_x, ay: imu_acc_y, az: imu_acc_z}
claims:
  # One better rival refutes this, so the networks run on z alone, where the paper finds them worst.
  - &linear_best
    says: Linear interpolation is best on every velocity, by R²
    kind: measured
    where: Section 3.1
    data: [sim_sorties, launches]
    full_only: [nanobench]
    metric: test/mse_vs_linear  # 1 for linear, on each channel too
    lower_is_better: true
    winner: {run: model=linear}
    against:
      - {run: model=quadratic, metric: "test/mse_vs_linear/{vx}"}
      - {run: model=quadratic, metric: "test/mse_vs_linear/{vy}"}
      - {run: model=quadratic, metric: "test/mse_vs_linear/{vz}"}
      - {run: model=cubic, metric: "test/mse_vs_linear/{vx}"}
      - {run: model=cubic, metric: "test/mse_vs_linear/{vy}"}
      - {run: model=cubic, metric: "test/mse_vs_linear/{vz}"}
      - {run: model=knn, metric: "test/mse_vs_linear/{vx}"}
      - {run: model=knn, metric: "test/mse_vs_linear/{vy}"}
      - {run: model=knn, metric: "test/mse_vs_linear/{vz}"}
      - {run: "model=lstm dataset.channels=[{vz}]", metric: "test/mse_vs_linear/{vz}"}
      - {run: "model=bilstm dataset.channels=[{vz}]", metric: "test/mse_vs_linear/{vz}"}
  - <<: *linear_best
    says: Linear interpolation is best on every velocity, by SAPE
    metric: test/sape_vs_linear
    against:
      - {run: model=quadratic, metric: "test/sape_vs_linear/{vx}"}
      - {run: model=quadratic, metric: "test/sape_vs_linear/{vy}"}
      - {run: model=quadratic, metric: "test/sape_vs_linear/{vz}"}
      - {run: model=cubic, metric: "test/sape_vs_linear/{vx}"}
      - {run: model=cubic, metric: "test/sape_vs_linear/{vy}"}
      - {run: model=cubic, metric: "test/sape_vs_linear/{vz}"}
      - {run: model=knn, metric: "test/sape_vs_linear/{vx}"}
      - {run: model=knn, metric: "test/sape_vs_linear/{vy}"}
      - {run: model=knn, metric: "test/sape_vs_linear/{vz}"}
      - {run: "model=lstm dataset.channels=[{vz}]", metric: "test/sape_vs_linear/{vz}"}
      - {run: "model=bilstm dataset.channels=[{vz}]", metric: "test/sape_vs_linear/{vz}"}
  - &x
    says: The Bi-LSTM is best on acceleration x, by R²
    kind: measured
    where: Section 3.2
    data: [sim_sorties, launches]
    full_only: [nanobench]
    lower_is_better: true
    metric: test/mse_vs_linear/{ax}
    run: "dataset.channels=[{ax}]"
    against:
      - {run: model=linear}
      - {run: model=quadratic}
      - {run: model=cubic}
      - {run: model=knn}
      - {run: model=lstm}
  - <<: *x
    says: The Bi-LSTM is best on acceleration x, by SAPE
    metric: test/sape_vs_linear/{ax}
  - &y
    <<: *x
    says: The Bi-LSTM is best on acceleration y, by R²
    metric: test/mse_vs_linear/{ay}
    run: "dataset.channels=[{ay}]"
    against:
      - {run: model=linear}
      - {run: model=quadratic}
      - {run: model=cubic}
      - {run: model=knn}
      - {run: model=lstm}
  - <<: *y
    says: The Bi-LSTM is best on acceleration y, by SAPE
    metric: test/sape_vs_linear/{ay}
  - &z
    <<: *x
    says: The Bi-LSTM is best on acceleration z, by R²
    data: [sim_sorties, launches, nanobench]
    full_only: []
    metric: test/mse_vs_linear/{az}
    run: "dataset.channels=[{az}]"
    against:
      - {run: model=linear}
      - {run: model=quadratic}
      - {run: model=cubic}
      - {run: model=knn}
      - {run: model=lstm}
  - <<: *z
    says: The Bi-LSTM is best on acceleration z, by SAPE
    metric: test/sape_vs_linear/{az}
  - &knn
    says: KNN beats the LSTM on vertical acceleration, by R²
    kind: measured
    where: Section 3.2
    data: [sim_sorties, launches, nanobench]
    metric: test/mse_vs_linear/{az}
    lower_is_better: true
    run: "dataset.channels=[{az}]"
    winner: {run: model=knn}
    against: [{run: model=lstm}]
  - <<: *knn
    says: KNN beats the LSTM on vertical acceleration, by SAPE
    metric: test/sape_vs_linear/{az}
  - &hardest
    says: Of the three axes, z is the hardest for velocity, by R²
    kind: measured
    where: Section 3.1
    data: [sim_sorties, launches, nanobench]
    run: model=linear
    metric: test/unexplained/{vz}
    against: [{metric: "test/unexplained/{vx}"}, {metric: "test/unexplained/{vy}"}]
    control: {data: sim_sorties, run: dataset.signal=0}
    built_in:
      sim_sorties: the errors are alike, but are divided by a horizontal speed that we set far above the vertical
  - <<: *hardest
    says: Of the three axes, z is the hardest for velocity, by SAPE
    metric: test/sape_mean/{vz}
    against: [{metric: "test/sape_mean/{vx}"}, {metric: "test/sape_mean/{vy}"}]
  - &hardest_acceleration
    <<: *hardest
    says: Of the three axes, z is the hardest for acceleration, by R²
    where: Section 3.2
    metric: test/unexplained/{az}
    against: [{metric: "test/unexplained/{ax}"}, {metric: "test/unexplained/{ay}"}]
    built_in:
      sim_sorties: only z has sharp pulls, and it has the most vibration
  - <<: *hardest_acceleration
    says: Of the three axes, z is the hardest for acceleration, by SAPE
    metric: test/sape_mean/{az}
    against: [{metric: "test/sape_mean/{ax}"}, {metric: "test/sape_mean/{ay}"}]
    built_in:
      sim_sorties: only z has sharp pulls, and it has the most vibration
      launches: &gravity z carries gravity in the body frame, which shrinks its percentage error
      nanobench: *gravity
  - says: Channels that vary more from step to step are harder to restore
    kind: asserted
    where: Section 4
    published: acceleration z is the hardest, with a standard deviation of differences of 0.3143
    data: [sim_sorties, launches, nanobench]
    run: model=linear
    metric: test/roughness_slope
    against: [{value: 0.0}]
    control: {data: sim_sorties, run: dataset.signal=0}
    built_in:
      sim_sorties: the same noise and vibration set both the steps and the error
  - &ours
    says: On the paper's inputs, our model beats the Bi-LSTM on vertical acceleration
    kind: our question
    data: [sim_sorties, launches, nanobench]
    metric: test/mse_vs_linear/{az}
    lower_is_better: true
    winner: {run: "model=cross_channel dataset.inputs=paper dataset.channels=[{az}]"}
    against: [{run: "model=bilstm dataset.channels=[{az}]"}]
    built_in:
      sim_sorties: its signals are smooth responses plus noise, which is our model's form
  - &ours_overall
    <<: *ours
    says: On the paper's inputs, our model beats the Bi-LSTM over all six channels
    full_only: [sim_sorties, launches, nanobench]
    run: dataset.inputs=paper
    metric: test/mse_vs_linear
    winner: {run: model=cross_channel}
    against: [{run: model=bilstm}]
  - <<: *ours_overall
    says: When both read the other channels, our model beats the Bi-LSTM
    run: dataset.inputs=all
  - <<: *ours
    says: On the paper's inputs, our model beats every interpolation
    metric: test/mse_vs_linear
    winner: {run: model=cross_channel dataset.inputs=paper}
    against: [{run: model=linear}, {run: model=quadratic}, {run: model=cubic}, {run: model=knn}]
  - <<: *ours
    says: Reading the other channels lowers our model's error
    metric: test/mse_vs_linear
    winner: {run: model=cross_channel dataset.inputs=all}
    against: [{run: model=cross_channel dataset.inputs=paper}]
    control: {data: sim_sorties, run: dataset.signal=0 dataset.seconds=30}
comparisons:
  - &statistics
    title: "Tables 1 and 3: the channels of the simulated sorties"
    text: Over the test flights. Kurtosis is the excess over a normal distribution's.
    data: [sim_sorties]
    jobs: [model=linear protocol=paper]
    summary: aeroprog.studies.upsampling.results.paper.ChannelStatistics
    published:
      - {channel: acceleration z, kurtosis: 134, standard deviation of steps: 0.3143}
  - <<: *statistics
    title: "Tables 1 and 3: the channels of the launches"
    data: [launches]
    seeds: 1
    published: []
  - <<: *statistics
    title: "Tables 1 and 3: the channels of NanoBench"
    data: [nanobench]
    seeds: 1
    published: []
  - &scores
    title: "Table 2 and Figure 6: the methods on simulated sorties"
    text: >-
      Each method reads only the channel that it fills. Of the velocities, the LSTMs ran on z only.
      Our copy of the paper lacks its scores.
    data: [sim_sorties]
    seeds: 1
    jobs:
      - model=linear,quadratic,cubic,knn
      - model=lstm,bilstm dataset.channels=[{vz}]
      - model=lstm,bilstm dataset.channels=[{ax}]
      - model=lstm,bilstm dataset.channels=[{ay}]
      - model=lstm,bilstm dataset.channels=[{az}]
      - model=cross_channel dataset.inputs=paper
    summary: aeroprog.studies.upsampling.results.paper.MethodScores
  - <<: *scores
    title: "Table 2 and Figure 6: the methods on the launches"
    data: [launches]
  - <<: *scores
    title: "Table 2 and Figure 6: the methods on NanoBench"
    text: Each method reads only the channel that it fills. The LSTMs ran on vertical acceleration only.
    data: [nanobench]
    jobs:
      - model=linear,quadratic,cubic,knn
      - model=lstm,bilstm dataset.channels=[{az}]
      - model=cross_channel dataset.inputs=paper
  - title: our model, without and with the other channels
    data: [sim_sorties, launches, nanobench]
    jobs: ["model=cross_channel dataset.inputs=paper,all"]
    metrics: [test/mse_vs_linear, test/worst_mse_vs_linear, test/peak_mse_vs_linear, test/sape_vs_linear]
  - title: the protocols, with and without signal
    text: >-
      Nearest neighbours. With signal 0 the channels are white noise, so an R² above zero comes
      from scoring the kept samples.
    data: [sim_sorties]
    seeds: 2
    jobs: ["model=knn protocol=forecast,paper dataset.signal=1.0,0.0"]
    metrics: [test/r2, test/sape_mean]
redrawn:
  - data: sim_sorties
    run: model=linear
    figures:
      distributions: "Figure 1: the channels' distributions"
      contrast: "Figure 2: the channels with the fewest and the most outliers"
  - data: sim_sorties
    run: model=linear dataset.channels=[{ax}] dataset.full_rate=[power_lever]
    figures:
      outliers: "Figure 3: outliers that follow the power lever, in the sortie where the two move most alike"
