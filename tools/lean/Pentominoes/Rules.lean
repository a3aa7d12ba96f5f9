/-!
Golomb's game, on a board of `n` by `n` cells. This file is all that has to be read to know what
the theorem says.

Two players take turns to put one of the twelve pentominoes on the board. A piece may be rotated
and flipped. It must be unused, and cover only free cells. The first who cannot move loses.
-/

namespace Pentominoes

abbrev Cell := Int × Int
abbrev Drawing := List String

def pentominoes : List Drawing := [
  [".##",
   "##.",
   ".#."],  -- F
  ["#####"],  -- I
  ["#...",
   "####"],  -- L
  ["##..",
   ".###"],  -- N
  ["##",
   "##",
   "#."],  -- P
  ["###",
   ".#.",
   ".#."],  -- T
  ["#.#",
   "###"],  -- U
  ["#..",
   "#..",
   "###"],  -- V
  ["#..",
   "##.",
   ".##"],  -- W
  [".#.",
   "###",
   ".#."],  -- X
  [".#..",
   "####"],  -- Y
  ["##.",
   ".#.",
   ".##"]]  -- Z

/-- The column and row of each `#`. -/
def squares (piece : Drawing) : List Cell :=
  piece.zipIdx.flatMap fun (row, y) =>
    row.toList.zipIdx.filterMap fun (mark, x) => if mark = '#' then some (↑x, ↑y) else none

/-- The four rotations, and their mirror images. -/
def symmetries : List (Cell → Cell) := [
  fun (x, y) => (x, y), fun (x, y) => (-y, x), fun (x, y) => (-x, -y), fun (x, y) => (y, -x),
  fun (x, y) => (-x, y), fun (x, y) => (y, x), fun (x, y) => (x, -y), fun (x, y) => (-y, -x)]

structure Move where
  piece : Drawing
  cells : List Cell

/-- A piece, rotated or flipped by `symmetry`, and then slid by `dx` and `dy`. -/
def place (piece : Drawing) (symmetry : Cell → Cell) (dx dy : Int) : Move :=
  ⟨piece, (squares piece).map fun c => ((symmetry c).1 + dx, (symmetry c).2 + dy)⟩

abbrev OnBoard (n : Nat) (move : Move) : Prop :=
  ∀ c ∈ move.cells, 0 ≤ c.1 ∧ c.1 < n ∧ 0 ≤ c.2 ∧ c.2 < n

def IsPlacement (n : Nat) (move : Move) : Prop :=
  OnBoard n move ∧
    ∃ piece ∈ pentominoes, ∃ symmetry ∈ symmetries, ∃ dx dy, move = place piece symmetry dx dy

/-- Two moves share neither their piece nor a cell. -/
abbrev Apart (a b : Move) : Prop :=
  a.piece ≠ b.piece ∧ ∀ c ∈ a.cells, c ∉ b.cells

def Legal (n : Nat) (played : List Move) (move : Move) : Prop :=
  IsPlacement n move ∧ ∀ earlier ∈ played, Apart earlier move

mutual
/-- The player to move wins if some move leaves the other a lost game. -/
inductive Wins (n : Nat) : List Move → Prop
  | byMove {played} (move) : Legal n played move → Loses n (move :: played) → Wins n played

/-- The player to move loses if every move leaves the other a won game; so also if there is none. -/
inductive Loses (n : Nat) : List Move → Prop
  | anyMove {played} : (∀ move, Legal n played move → Wins n (move :: played)) → Loses n played
end

end Pentominoes
