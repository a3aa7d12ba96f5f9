"""The numbers that order moves. They change how long a search takes, never what it finds."""

from typing import NamedTuple


class PlyTuning(NamedTuple):
    """For the player to move at one ply. A move's key is log(replies), adjusted as follows."""

    network: float = 0.0  # less this times the network's log-odds
    history: float = 1.0  # less this times the move's recent rate of winning
    gain: float = 0.25  # how far a win moves that rate towards 1
    decay: float = 0.25  # how far a failure moves it towards 0
    likeness: float = 0.0  # plus up to this, for each refuted move that it resembles
    reach: float = 1.0  # the share of moves by which two positions differ when likeness ends
    probes: float = 0.0  # if not 0, candidates are vetted first, on this many replies
    patience: float = 0.0  # the tries allowed to answer each of those replies
    hazard: float = 0.0  # plus this times the expected number of refutations
    margin: float = 0.0  # less this, once it is weighed: weighing another costs time too
    setback: float = 0.0  # plus this, when a probe finds no answer in time
    small_history: float = 0.5  # in a small node the key is replies * (1 - this * the rate)
    freedom: float = 0.4  # with hands, less this times the log of one's own moves that are left
    pairing: float = 0.0  # less this, for a reply that is still an open move of the parent


(
    NETWORK_WEIGHT,
    HISTORY_WEIGHT,
    GAIN,
    DECAY,
    LIKENESS,
    REACH,
    PROBES,
    PATIENCE,
    HAZARD,
    MARGIN,
    SETBACK,
    SMALL_HISTORY,
    FREEDOM,
    PAIRING,
) = range(len(PlyTuning._fields))

# A move whose proof would settle k positions at once gains this times log(k).
SHARING = 0.33

PLAIN = PlyTuning()

# By ply, for the standard game. Its other plies are PLAIN.
STANDARD_BOARD: dict[int, PlyTuning] = {
    2: PlyTuning(
        network=0.6,
        history=0,
        likeness=0.4,
        reach=0.4,
        probes=3,
        patience=30,
        hazard=0.6,
        margin=0.12,
        setback=1,
    ),
    3: PlyTuning(network=0.35, history=1.5, decay=0.15),
    4: PlyTuning(history=0.7, gain=0.3, decay=0.15, likeness=0.5, reach=0.2),
    5: PlyTuning(gain=0.3, decay=0.06, small_history=0.7),
}

# For other rules, at every ply.
WITH_HANDS = PlyTuning(history=0.3, gain=0.7, decay=0.1, freedom=0.52)
WITHOUT_HANDS = PlyTuning(history=1.3, gain=0.4, decay=0.07, small_history=0.7)

# So near the horizon, a move has too little below it to repay a network.
HURRIED_LEFT, HURRIED = 6, PlyTuning(pairing=1)

# A root at ply 3 with this many moves is roomy. Below it, nodes have so many siblings that a
# longer, stronger history pays.
ROOMY_PLY, ROOMY_MOVES = 3, 900
ROOMY_TRIPLES = STANDARD_BOARD | {
    4: STANDARD_BOARD[4]._replace(history=3, gain=0.1, decay=0.07),
    5: STANDARD_BOARD[5]._replace(history=2, gain=0.15),
}
