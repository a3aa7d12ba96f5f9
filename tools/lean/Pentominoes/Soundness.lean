import Pentominoes.Checker

/-! Whatever text the checker accepts, the first player wins. -/

namespace Pentominoes

variable {n : Nat} {table : Table} {number : Move → Nat}

theorem squares_ne_nil : ∀ piece ∈ pentominoes, squares piece ≠ [] := by decide

/-- The checker's list has every placement of the rules, and no other. -/
theorem mem_placements {move : Move} : move ∈ placements n ↔ IsPlacement n move := by
  simp only [placements, List.mem_filter, List.mem_flatMap, List.mem_map, List.mem_range,
    decide_eq_true_eq]
  constructor
  · rintro ⟨⟨piece, hp, symmetry, hs, x, -, y, -, rfl⟩, onBoard⟩
    exact ⟨onBoard, piece, hp, symmetry, hs, _, _, rfl⟩
  · rintro ⟨onBoard, piece, hp, symmetry, hs, dx, dy, rfl⟩
    obtain ⟨c, others, h⟩ := List.exists_cons_of_ne_nil (squares_ne_nil piece hp)
    have first := onBoard ((symmetry c).1 + dx, (symmetry c).2 + dy) (by simp [place, h])
    have head : (squares piece).head! = c := by rw [h]; rfl
    simp only at first
    refine ⟨⟨piece, hp, symmetry, hs, ((symmetry c).1 + dx).toNat, by omega,
      ((symmetry c).2 + dy).toNat, by omega, ?_⟩, onBoard⟩
    rw [head]
    congr 1 <;> omega

theorem apart_iff (right : agrees n table number) {a b : Move}
    (ha : IsPlacement n a) (hb : IsPlacement n b) :
    apart table (number a) (number b) ↔ Apart a b := by
  simp only [agrees, List.all_map, List.all_eq_true, Function.comp, beq_iff_eq] at right
  rw [right a (mem_placements.2 ha) b (mem_placements.2 hb), decide_eq_true_eq]

/-- The list holds just the numbers of the legal moves. -/
def Lists (n : Nat) (number : Move → Nat) (fitting : List Nat) (played : List Move) : Prop :=
  ∀ i, i ∈ fitting ↔ ∃ move, Legal n played move ∧ number move = i

theorem Lists.after (right : agrees n table number) {fitting played move}
    (lists : Lists n number fitting played) (legal : Legal n played move) :
    Lists n number (after table (number move) fitting) (move :: played) := by
  intro i
  simp only [Pentominoes.after, List.mem_filter, lists i]
  constructor
  · rintro ⟨⟨next, ⟨placed, clear⟩, rfl⟩, h⟩
    exact ⟨next, ⟨placed, List.forall_mem_cons.2 ⟨(apart_iff right legal.1 placed).1 h, clear⟩⟩, rfl⟩
  · rintro ⟨next, ⟨placed, all⟩, rfl⟩
    obtain ⟨h, clear⟩ := List.forall_mem_cons.1 all
    exact ⟨⟨next, ⟨placed, clear⟩, rfl⟩, (apart_iff right legal.1 placed).2 h⟩

/-- Every game in which just these moves are legal is lost. -/
def Lost (n : Nat) (number : Move → Nat) (fitting : List Nat) : Prop :=
  ∀ played, Lists n number fitting played → Loses n played

/-- One of these moves leaves a lost position. -/
def Won (n : Nat) (table : Table) (number : Move → Nat) (fitting : List Nat) : Prop :=
  ∃ answer ∈ fitting, Lost n number (after table answer fitting)

theorem Won.wins (right : agrees n table number) {fitting played}
    (won : Won n table number fitting) (lists : Lists n number fitting played) : Wins n played := by
  obtain ⟨answer, fits, lost⟩ := won
  obtain ⟨move, legal, rfl⟩ := (lists answer).1 fits
  exact .byMove move legal (lost _ (lists.after right legal))

theorem lost_of_all_won (right : agrees n table number) {fitting}
    (won : ∀ move ∈ fitting, Won n table number (after table move fitting)) :
    Lost n number fitting := fun _ lists =>
  .anyMove fun move legal =>
    (won _ ((lists _).2 ⟨move, legal, rfl⟩)).wins right (lists.after right legal)

theorem won_of_leadsTo {fitting lost move} {isClear : Nat → Bool} (proved : Lost n number lost)
    (h : leadsTo table fitting (fitting.filter isClear) lost move) :
    Won n table number (after table move fitting) := by
  simp only [leadsTo, Bool.and_eq_true, List.any_eq_true, beq_iff_eq] at h
  obtain ⟨-, reply, fits, rfl⟩ := h
  refine ⟨reply, ?_, proved⟩
  simp only [after, List.mem_filter] at fits ⊢
  exact ⟨fits.1.1, fits.2⟩

theorem checkLoss_sound (right : agrees n table number) {fuel fitting pending ranks rest}
    (h : checkLoss table fuel fitting pending ranks = some rest) :
    ∀ move ∈ pending, Won n table number (after table move fitting) := by
  induction fuel generalizing fitting pending ranks rest with
  | zero => cases pending <;> simp [checkLoss] at h ⊢
  | succ fuel ih =>
    match pending, ranks with
    | [], _ => simp
    | _ :: _, [] => simp [checkLoss] at h
    | first :: pending, rank :: ranks =>
      simp only [checkLoss] at h
      split at h
      · contradiction
      next answer fits =>
      split at h
      · contradiction
      next _ inner =>
      have lost := lost_of_all_won right (ih inner)
      refine List.forall_mem_cons.2 ⟨⟨answer, List.mem_of_getElem? fits, lost⟩, fun move mem => ?_⟩
      have stillOpen := ih h move
      rw [List.mem_filter, Bool.not_eq_true', ← Bool.not_eq_true] at stillOpen
      exact Classical.byCases (won_of_leadsTo lost) fun notClosed => stillOpen ⟨mem, notClosed⟩

theorem checkWin_sound {ranks} (h : checkWin n table number ranks) : Wins n [] := by
  match ranks with
  | [] => contradiction
  | rank :: ranks =>
    simp only [checkWin, Bool.and_eq_true, Option.any_eq_true, beq_iff_eq] at h
    obtain ⟨right, opening, fits, checked⟩ := h
    have lost := lost_of_all_won right (checkLoss_sound right checked)
    refine Won.wins right ⟨opening, List.mem_of_getElem? fits, lost⟩ fun i => ?_
    simp [List.mem_eraseDups, mem_placements, Legal]

theorem check_sound (answers : String) (h : check n answers) : Wins n [] := checkWin_sound h

end Pentominoes
