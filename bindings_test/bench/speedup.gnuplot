# One panel for each operation. summary.sh sets table, picture and ranks.
set terminal svg size 1100,520 font "sans-serif,11" background "white"
set output picture
set datafile separator "|"
set logscale xy 2
set xrange [4:2**27]
set yrange [0.25:8]
set xtics ("8" 8, "1K" 2**10, "64K" 2**16, "16M" 2**24)
set ytics ("0.25" 0.25, "0.5" 0.5, "1" 1, "2" 2, "4" 4, "8" 8)
set grid
set multiplot layout 2,5 title "Speed-up over the fastest peer, by bytes. Below the line is a loss."
do for [operation in "ping-pong stream halo bcast reduce allreduce allgather alltoall gather scatter"] {
  set title operation
  if (operation eq "ping-pong") { set key top left } else { unset key }
  plot 1 linecolor "black" notitle, for [i = 1:words(ranks)] table skip 2 \
    using 4:(trim(strcol(3)) eq operation && $2 == word(ranks, i) + 0 ? $6 : NaN) \
    with linespoints linetype i + 5 pointtype 7 pointsize 0.4 linewidth 1.5 title word(ranks, i) . " ranks"
}
unset multiplot
