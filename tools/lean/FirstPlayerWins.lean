import Pentominoes.Soundness

open Pentominoes

/-- The text after a certificate's statement. `prove.sh` unpacks it. -/
def answers : String := include_str "answers.txt"

/-- On the empty 8×8 board, the player to move wins. -/
theorem first_player_wins : Wins 8 [] := check_sound answers (by native_decide)

#check first_player_wins
#print axioms check_sound
#print axioms first_player_wins
