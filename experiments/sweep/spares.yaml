# The spares plan's back-test over ten simulated fleets: coverage, service level and units held.
_target_: aeroprog.studies.part_removal.results.sweeps.SparesSweep
title: Back-test of the spares plan
jobs:
  - +experiment=deephit_mro model=weibull seed=range(10) report=false
