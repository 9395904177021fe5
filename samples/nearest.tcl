# Ranks the points of a spiral by their distance from a target, and checks the ranking against plain Tcl.
package require lazy_array

set count 500
set target {2.0 -1.0}

set turn [lazy::linspace 0 20 $count]
set points [lazy::expr {stack([cos(turn), sin(turn)]) * turn / 4}]
set distance [lazy::expr {sqrt(sum((points - target[:, None]) ** 2, axis=0))}]

# A column for each point: its number, and its distance.
set table [lazy::stack [list [lazy::arange $count] $distance]]
set ranked [lazy::sort_by_row $table 1]
puts [format "point %.0f is nearest, at %.3f" [lazy::get $ranked 0 0] [lazy::get $ranked 1 0]]

lassign $target target_x target_y
for {set i 0} {$i < $count} {incr i} {
    set t [expr {20.0 * $i / ($count - 1)}]
    lappend plain [expr {hypot(cos($t) * $t / 4 - $target_x, sin($t) * $t / 4 - $target_y)}]
}
set order [lazy::to_list [lazy::astype [lazy::get $ranked 0] int64]]
exit [expr {$order ne [lsort -real -indices $plain]}]
