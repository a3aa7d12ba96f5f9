"""The game for OpenSpiel, which knows it as "python_pentodb"."""

from typing import Any
from urllib.parse import quote, unquote

import numpy as np
import pyspiel
from open_spiel.python.observation import IIGObserverForPublicInfoGame

from pentodb import InputError, Position, Rules, draw
from pentodb.agents.encoding import action_mask, planes, returns

_DEFAULTS = {
    "board": "8x8",
    "pieces": "pentominoes",
    "holes": "",
    "hands": "",
    "misere": False,
    "draws": False,
}
_TYPE = pyspiel.GameType(
    short_name="python_pentodb",
    long_name="Golomb's Pentominoes",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.DETERMINISTIC,
    information=pyspiel.GameType.Information.PERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=2,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_DEFAULTS,
)


class PentodbGame(pyspiel.Game):
    """Its parameters are the arguments of `Rules`."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        given = {name: value for name, value in (params or {}).items() if value}
        rules = Rules(**_with_texts(given, unquote))
        info = pyspiel.GameInfo(
            num_distinct_actions=len(rules.actions),
            max_chance_outcomes=0,
            num_players=2,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=len(rules.pieces),
        )
        # OpenSpiel saves a game as "name(a=1,b=2)", so a comma within a value must be escaped.
        super().__init__(_TYPE, info, _with_texts(rules.arguments, lambda text: quote(text, ":")))
        self.rules = rules

    def __reduce__(self) -> tuple[Any, ...]:
        return PentodbGame, (self.get_parameters(),)

    def new_initial_state(self) -> "PentodbState":
        return PentodbState(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Any:
        if iig_obs_type is None or (iig_obs_type.public_info and not iig_obs_type.perfect_recall):
            if params:
                raise InputError(f"the observer takes no parameters, not {params}")
            return _Observer(self.rules.start)
        return IIGObserverForPublicInfoGame(iig_obs_type, params)


class PentodbState(pyspiel.State):
    """`position` is the game so far, which `Pentodb` can solve or review."""

    def __init__(self, game: PentodbGame) -> None:
        super().__init__(game)
        self.position, self._is_over = game.rules.start, game.rules.start.is_over()

    def current_player(self) -> int:
        return pyspiel.PlayerId.TERMINAL if self._is_over else self.position.ply % 2

    def _legal_actions(self, player: int) -> list[int]:
        return np.flatnonzero(action_mask(self.position)).tolist()

    def _apply_action(self, action: int) -> None:
        self.position = self.position.play(action)
        self._is_over = self.position.is_over()

    def _action_to_string(self, player: int, action: int) -> str:
        return str(self.position.rules.actions[action])

    def is_terminal(self) -> bool:
        return self._is_over

    def returns(self) -> list[float]:
        return returns(self.position)

    def __str__(self) -> str:
        return draw(self.position)


class _Observer:
    def __init__(self, start: Position) -> None:
        self.dict = {"observation": planes(start).astype(np.float32)}
        self.tensor = self.dict["observation"].reshape(-1)  # a view, as OpenSpiel requires

    def set_from(self, state: PentodbState, player: int) -> None:
        self.dict["observation"][:] = planes(state.position)

    def string_from(self, state: PentodbState, player: int) -> str:
        return str(state)


def _with_texts(arguments: dict[str, Any], change: Any) -> dict[str, Any]:
    return {name: change(v) if isinstance(v, str) else v for name, v in arguments.items()}


pyspiel.register_game(_TYPE, PentodbGame)
