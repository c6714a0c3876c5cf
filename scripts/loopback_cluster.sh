#!/usr/bin/env bash
# A one-node Slurm cluster and an MLflow server on PostgreSQL, all on 127.0.0.1, for trying the
# cluster set-up. Run it as root on Debian, with the environment that has aeroprog[slurm] active.
#
#   apt-get install slurmctld slurmd slurm-client munge postgresql
#   scripts/loopback_cluster.sh start /tmp/cluster && source /tmp/cluster/env
#   scripts/loopback_cluster.sh stop /tmp/cluster
set -euo pipefail
state=$(realpath -m "${2:?usage: $0 start|stop FOLDER}")
postgres=$(ls -d /usr/lib/postgresql/*/bin | tail -n 1)

as_postgres() { (cd / && runuser -u postgres -- "$postgres/$1" "${@:2}"); }

start_slurm() {
  mungekey --create --keyfile "$state/munge.key"
  munged --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munged.pid" --log-file "$state/munged.log" --seed-file "$state/munge.seed"
  cat >"$state/slurm.conf" <<CONF
ClusterName=loopback
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmctldPort=16817
SlurmdPort=16818
AuthInfo=socket=$state/munge.socket
SlurmUser=root
MpiDefault=none
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
StateSaveLocation=$state/slurmctld
SlurmdSpoolDir=$state/slurmd
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$(nproc)
PartitionName=all Nodes=localhost Default=YES State=UP
CONF
  slurmctld
  slurmd -N localhost
}

start_mlflow() {
  install -d -o postgres "$state/postgres"
  as_postgres initdb --pgdata "$state/postgres" --auth trust >/dev/null
  as_postgres pg_ctl start --silent --pgdata "$state/postgres" --log "$state/postgres/log" \
    --options "-h 127.0.0.1 -p 15432 -k ''"
  MLFLOW_DISABLE_TELEMETRY=true MLFLOW_MODEL_CATALOG_URI="" MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false \
    setsid mlflow server --host 127.0.0.1 --port 15000 --workers 1 \
    --backend-store-uri postgresql+psycopg2://postgres@127.0.0.1:15432/postgres \
    --artifacts-destination "$state/artifacts" >"$state/mlflow.log" 2>&1 </dev/null &
  echo $! >"$state/mlflow.pid"
  curl --silent --retry 120 --retry-delay 1 --retry-connrefused --output /dev/null \
    http://127.0.0.1:15000/health
}

case "$1" in
start)
  mkdir "$state"
  printf 'export SLURM_CONF=%q\nexport MLFLOW_TRACKING_URI=http://127.0.0.1:15000\n' \
    "$state/slurm.conf" >"$state/env"
  source "$state/env"
  start_slurm
  start_mlflow
  ;;
stop)
  if [ -f "$state/mlflow.pid" ]; then kill -- "-$(cat "$state/mlflow.pid")" || true; fi
  for daemon in slurmd slurmctld munged; do
    if [ -f "$state/$daemon.pid" ]; then kill "$(cat "$state/$daemon.pid")" || true; fi
  done
  rm -f "$state"/*.pid
  if [ -f "$state/postgres/postmaster.pid" ]; then
    as_postgres pg_ctl stop --silent --pgdata "$state/postgres"
  fi
  ;;
*) echo "usage: $0 start|stop FOLDER" >&2 && exit 2 ;;
esac
