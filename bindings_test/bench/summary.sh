#!/bin/bash
# Turns the table that compare.sh prints for bench.c into one with a row for each operation, and may draw it.
# Usage: summary.sh TABLE [PICTURE.svg]
set -euo pipefail
table=$1
picture=${2:-}

awk -F ' *[|] *' '
  function named(bytes) {
    if (bytes >= 2^20) return bytes / 2^20 " MiB"
    if (bytes >= 2^10) return bytes / 2^10 " KiB"
    return bytes " B"
  }
  function mean(key) { return exp(log_sum[key] / points[key]) }
  NR > 2 {
    ranks = $2; time = $5; speedup = $6
    row = ranks " | " $3
    # A barrier has no size, and goes in the first column.
    bytes = $4 ? $4 : 8
    if (!(row in points)) rows[row_count++] = row
    if (!(ranks in points)) rank_counts[rank_total++] = ranks
    known[bytes]
    shown = time < 99.5 ? sprintf("%.2g", time) : sprintf("%.0f", time)
    cell[row, bytes] = sprintf(speedup < 0.95 ? "%s *%.2f*" : "%s **%.2f**", shown, speedup)
    log_sum[row] += log(speedup); points[row]++
    log_sum[ranks] += log(speedup); points[ranks]++
    losses += speedup < 0.95
    wrong += $7
  }
  END {
    heading = "| Ranks | Operation |"
    rule = "|---|---|---|"
    for (bytes = 8; bytes <= 2^30; bytes *= 2) {
      if (!(bytes in known)) continue
      sizes[columns++] = bytes
      heading = heading " " named(bytes) " |"
      rule = rule "---|"
    }
    print heading " Mean |\n" rule
    for (r = 0; r < row_count; r++) {
      printf "| %s |", rows[r]
      for (c = 0; c < columns; c++) printf " %s |", cell[rows[r], sizes[c]]
      printf " %.2f |\n", mean(rows[r])
    }
    printf "\nThe mean of all points is"
    for (i = 0; i < rank_total; i++) printf "%s %.2f at %d ranks", i ? "," : "", mean(rank_counts[i]), rank_counts[i]
    printf ". Of the %d points, %d are under 0.95. %d results were wrong.\n", NR - 2, losses, wrong
  }' "$table"

if [ -n "$picture" ]; then
  ranks=$(awk -F ' *[|] *' 'NR > 2 { print $2 }' "$table" | uniq | xargs)
  gnuplot -e "table='$table'; picture='$picture'; ranks='$ranks'" "$(dirname "$0")/speedup.gnuplot"
fi
