#!/usr/bin/env bash
# A Slurm of one node on this machine, for the tests. It listens on loopback only, and keeps all its state in FOLDER.
#   scripts/local-slurm.sh start FOLDER    then: LOBSCORE_TEST_SLURM=FOLDER/slurm.conf npm test
#   scripts/local-slurm.sh stop FOLDER
# Needs root, and Debian's slurmctld, slurmd, slurm-client and munge.
set -euo pipefail

fail() {
  echo "local-slurm: $1" >&2
  exit 2
}

[[ $# == 2 && $1 =~ ^(start|stop)$ ]] || fail "expected start FOLDER or stop FOLDER"
folder=$(realpath -m "$2")
[[ $folder =~ ^[[:alnum:]/._-]+$ ]] || fail "Slurm's configuration needs a plainer path than $folder"
export SLURM_CONF=$folder/slurm.conf PATH=$PATH:/usr/sbin

# Runs a command until it succeeds, for 20 seconds at most.
eventually() {
  for _ in {1..100}; do
    "$@" && return
    sleep 0.2
  done
  return 1
}

is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
is_empty() { [[ -z $(squeue --noheader) ]]; }
# A stale file may name a process that is no longer ours.
is_running() { [[ -f $folder/$1.pid ]] && grep -qsaF "$folder/" "/proc/$(<"$folder/$1.pid")/cmdline"; }
is_gone() { ! is_running "$1"; }

configure() {
  cat >"$SLURM_CONF" <<CONF
ClusterName=lobscore-local
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=${LOBSCORE_SLURM_PORT:-16817}
SlurmdPort=$((${LOBSCORE_SLURM_PORT:-16817} + 1))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$folder/munge.socket
SlurmUser=root
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
SlurmctldLogFile=$folder/slurmctld.log
SlurmdLogFile=$folder/slurmd.log
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
NodeName=local NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=2
PartitionName=local Nodes=local Default=YES
CONF
}

start() {
  [[ $EUID == 0 ]] || fail "slurmd needs root"
  is_gone slurmctld || fail "a Slurm is running in $folder already"
  # With NoInAddrAny, the daemons bind to the address of the host's name.
  [[ $(getent ahostsv4 "$(hostname)") == 127.0.0.1\ * ]] || fail "the name $(hostname) must resolve to 127.0.0.1"
  mkdir -p "$folder"/{state,spool}
  # munged refuses a socket that not everyone can reach.
  chmod a+x "$folder"
  configure
  trap stop EXIT
  mungekey --create --force --keyfile="$folder/munge.key"
  munged --socket="$folder/munge.socket" --key-file="$folder/munge.key" --pid-file="$folder/munged.pid" \
    --log-file="$folder/munged.log" --seed-file="$folder/munged.seed"
  slurmctld -c -f "$SLURM_CONF"
  slurmd -c -N local -f "$SLURM_CONF"
  eventually is_idle || fail "the node did not come up; see the logs in $folder"
  trap - EXIT
}

stop() {
  if is_running slurmctld && is_running slurmd; then
    scancel --partition=local && eventually is_empty || true
  fi
  for daemon in slurmd slurmctld munged; do
    if is_running $daemon; then
      kill "$(<"$folder/$daemon.pid")"
      eventually is_gone $daemon || fail "$daemon did not stop"
    fi
  done
}

"$1"
