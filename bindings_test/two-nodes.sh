#!/bin/bash
# Runs a command on the first of two nodes, "left" and "right", that are made of namespaces on this machine.
# They have a link to each other and to nothing else. The launchers reach them by calling this script in place of ssh.
# NODES_LINK slows the link. It is a queueing discipline in the words of tc, such as "netem delay 100ms".
set -euo pipefail

case ${NODES_STAGE:-outside} in
outside)
  NODES_STAGE=left exec unshare --net --uts --mount --pid --fork --mount-proc --kill-child "$0" "$@"
  ;;
left)
  hosts=$(mktemp)
  printf '127.0.0.1 localhost\n10.99.0.1 left\n10.99.0.2 right\n' >"$hosts"
  mount --bind "$hosts" /etc/hosts
  rm "$hosts"
  unshare --net --uts --mount sleep infinity &
  export NODES_RIGHT=$!
  until [ "$(cat "/proc/$NODES_RIGHT/comm")" = sleep ]; do sleep 0.01; done
  ip link add name link0 type veth peer name link0 netns "$NODES_RIGHT"
  # shellcheck disable=SC2016 # the inner shell expands these
  set_up='hostname "$0" && mount -t sysfs sysfs /sys && mount -t tmpfs tmpfs /dev/shm && ip link set lo up && ip address add "$1/24" dev link0 && ip link set link0 up'
  nsenter --target "$NODES_RIGHT" --net --uts --mount sh -c "$set_up" right 10.99.0.2
  sh -c "$set_up" left 10.99.0.1
  if [ -n "${NODES_LINK:-}" ]; then
    read -ra discipline <<<"$NODES_LINK"
    tc qdisc add dev link0 root "${discipline[@]}"
    nsenter --target "$NODES_RIGHT" --net tc qdisc add dev link0 root "${discipline[@]}"
  fi
  until [ "$(cat /sys/class/net/link0/operstate)" = up ]; do sleep 0.01; done
  # Open MPI names its files by host and process, which are the same in every such pair of nodes.
  OMPI_MCA_orte_tmpdir_base=/dev/shm NODES_STAGE=ssh "$@"
  ;;
ssh)
  while [[ $1 == -* ]]; do shift; done
  [ "$1" = right ] || exec sh -c "${*:2}"
  exec nsenter --target "$NODES_RIGHT" --net --uts --mount --wd="$PWD" sh -c "${*:2}"
  ;;
esac
