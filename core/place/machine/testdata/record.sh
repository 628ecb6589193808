#!/bin/sh
# Prints the part of this machine's sysfs that placement reads, a file on each line.
cd / || exit
grep -s '' sys/devices/system/cpu/online sys/devices/system/node/node[0-9]*/cpulist \
  sys/devices/system/cpu/cpu[0-9]*/topology/thread_siblings_list \
  sys/bus/pci/devices/*/numa_node sys/bus/pci/devices/*/vendor sys/bus/pci/devices/*/class | sed 's/:\([^:]*\)$/ \1/'
