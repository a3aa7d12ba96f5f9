import Pentominoes.Rules

/-!
Checks the answers of a certificate for the empty board; docs/certificates.md has the format.
Nothing here has to be trusted: `Soundness.lean` proves that what it accepts is a win.
-/

namespace Pentominoes

/-! ### The game on numbers: a position is the list of the moves that still fit -/

/-- For each pair of moves, 1 if they are apart. -/
abbrev Table := Array ByteArray

@[inline] def apart (table : Table) (a b : Nat) : Bool := table[a]!.get! b != 0

def after (table : Table) (move : Nat) (fitting : List Nat) : List Nat :=
  fitting.filter (apart table move)

/-- Whether some reply to `move` leaves just the position `lost`. It tries only those in `clear`. -/
def leadsTo (table : Table) (fitting clear lost : List Nat) (move : Nat) : Bool :=
  clear.contains move &&
    let replies := after table move fitting
    (after table move clear).any fun reply => after table reply replies == lost

/-- Checks that each `pending` move loses. Returns the answers that it has not used. -/
def checkLoss (table : Table) :
    (fuel : Nat) → (fitting pending ranks : List Nat) → Option (List Nat)
  | _, _, [], ranks => some ranks
  | fuel + 1, fitting, move :: pending, rank :: ranks =>
    let replies := after table move fitting
    match replies[rank]? with
    | none => none
    | some answer =>
      let lost := after table answer replies
      match checkLoss table fuel lost lost ranks with
      | none => none
      | some ranks =>
        let clear := fitting.filter fun other => lost.all (apart table other)
        checkLoss table fuel fitting (pending.filter (!leadsTo table fitting clear lost ·)) ranks
  | _, _, _, _ => none

/-! ### Numbering the placements -/

/-- Each piece in each orientation, with its first square on each cell. Some come more than once. -/
def placements (n : Nat) : List Move :=
  List.filter (fun move => OnBoard n move) <|
    pentominoes.flatMap fun piece => symmetries.flatMap fun symmetry =>
      (List.range n).flatMap fun (x : Nat) => (List.range n).map fun (y : Nat) =>
        let first := symmetry (squares piece).head!
        place piece symmetry (x - first.1) (y - first.2)

/-- The format sorts moves by this. -/
def sortKey (n : Nat) (move : Move) : Nat :=
  let bits := move.cells.map fun (c : Cell) => 2 ^ (c.2.toNat * n + c.1.toNat)
  pentominoes.idxOf move.piece * 2 ^ (n * n) + bits.sum

def distinct (n : Nat) : List Move :=
  let keyed := (placements n).map fun move => (sortKey n move, move)
  ((keyed.mergeSort (·.1 ≤ ·.1)).eraseRepsBy (·.1 == ·.1)).map (·.2)

def tableOf (moves : List Move) : Table :=
  moves.toArray.map fun a => ⟨moves.toArray.map fun b => if Apart a b then 1 else 0⟩

/-- Whether the table is right about every two placements. That spares proofs of how it was made. -/
def agrees (n : Nat) (table : Table) (number : Move → Nat) : Bool :=
  let numbered := (placements n).map fun move => (move, number move)
  numbered.all fun a => numbered.all fun b => apart table a.2 b.2 == decide (Apart a.1 b.1)

def checkWin (n : Nat) (table : Table) (number : Move → Nat) : List Nat → Bool
  | [] => false
  | rank :: ranks =>
    let start := ((placements n).map number).mergeSort.eraseDups
    agrees n table number && start[rank]?.any fun opening =>
      let lost := after table opening start
      checkLoss table 1000000 lost lost ranks == some []

/-- Whether the text after a certificate's statement proves that the first player wins. -/
def check (n : Nat) (answers : String) : Bool :=
  let moves := distinct n
  let keys := moves.map (sortKey n)
  checkWin n (tableOf moves) (fun move => keys.idxOf (sortKey n move))
    (answers.toList.map (·.toNat - '0'.toNat))

end Pentominoes
