"""Tables: the values of a whole ply, without moves or lengths. See docs/format.md."""
