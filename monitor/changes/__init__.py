"""What changed between two checks of a search. Pure, like extraction."""
