#!/bin/bash
# Turns the table that compare.sh prints for bench.c into a short one, and draws it.
# Usage: summary.sh TABLE PICTURE.svg
set -euo pipefail
table=$1 picture=$2

awk -F ' *[|] *' '
  function named(bytes) { return bytes >= 2^20 ? bytes / 2^20 " MiB" : bytes >= 2^10 ? bytes / 2^10 " KiB" : bytes " B" }
  NR > 2 {
    row = $2 " | " $3; bytes = $4 ? $4 : 8
    if (!(row in points)) rows[n++] = row
    if ($3 == "ping-pong" && !(bytes in known)) known[sizes[columns++] = bytes]
    cell[row, bytes] = sprintf($8 < 0.95 ? "%s *%.2f*" : "%s **%.2f**", $5 < 99.5 ? sprintf("%.2g", $5) : sprintf("%.0f", $5), $8)
    logs[row] += log($8); points[row]++; logs[$2] += log($8); points[$2]++; wrong += $9
  }
  END {
    printf "| Ranks | Operation |"; for (c = 0; c < columns; c++) printf " %s |", named(sizes[c]); print " Mean |"
    for (c = 0; c < columns + 3; c++) printf "|---"; print "|"
    for (r = 0; r < n; r++) {
      printf "| %s |", rows[r]; for (c = 0; c < columns; c++) printf " %s |", cell[rows[r], sizes[c]]
      printf " %.2f |\n", exp(logs[rows[r]] / points[rows[r]])
      if (rows[r + 1] + 0 != rows[r] + 0) means = means sprintf(" %.2f at %d ranks;", exp(logs[rows[r] + 0] / points[rows[r] + 0]), rows[r])
    }
    printf "\nThe mean of all points is%s %d results were wrong.\n", means, wrong
  }' "$table"

ranks=$(awk -F ' *[|] *' 'NR > 2 { print $2 }' "$table" | uniq | xargs)
gnuplot -e "table='$table'; picture='$picture'; ranks='$ranks'" "$(dirname "$0")/speedup.gnuplot"
