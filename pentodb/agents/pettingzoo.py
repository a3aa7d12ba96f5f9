"""The game as a PettingZoo AEC environment, with the conventions of its classic games."""

from typing import Any

import numpy as np
from gymnasium import logger, spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils import wrappers

from pentodb import InputError, Rules, draw, piece_looks
from pentodb.agents.encoding import action_mask, board_cells, planes, returns

_CELL_PIXELS = 32
_FREE, _HOLE = (240, 240, 240), (40, 40, 40)


def make_env(rules: Rules, render_mode: str | None) -> AECEnv:
    """An illegal action ends the game, and costs its player 1."""
    env = wrappers.TerminateIllegalWrapper(PentodbEnv(rules, render_mode), illegal_reward=-1)
    return wrappers.OrderEnforcingWrapper(wrappers.AssertOutOfBoundsWrapper(env))


class PentodbEnv(AECEnv):
    """`position` is the game so far, which `Pentodb` can solve or review."""

    metadata: dict[str, Any] = {
        "name": "pentodb_v0",
        "render_modes": ["ansi", "human", "rgb_array"],
        "render_fps": 1,
        "is_parallelizable": False,
    }

    def __init__(self, rules: Rules, render_mode: str | None) -> None:
        super().__init__()
        if render_mode not in (None, *(modes := self.metadata["render_modes"])):
            raise InputError(f"the render modes are {', '.join(modes)}, not {render_mode!r:.40}")
        self.rules, self.position, self.render_mode = rules, rules.start, render_mode
        self.possible_agents = ["player_0", "player_1"]
        actions, shape = len(rules.actions), self._observation().shape
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, shape, np.int8),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.position, self.agents = self.rules.start, list(self.possible_agents)
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> dict[str, NDArray[np.int8]]:
        is_to_move = agent == self.possible_agents[self.position.ply % 2]
        mask = (action_mask(self.position) & is_to_move).astype(np.int8)
        return {"observation": self._observation(), "action_mask": mask}

    def _observation(self) -> NDArray[np.int8]:
        return np.ascontiguousarray(planes(self.position).transpose(1, 2, 0))

    def step(self, action: Any) -> None:
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        self.position = self.position.play(action)
        self.agent_selection = self.agents[self.position.ply % 2]
        if self.position.is_over():
            self.rewards = dict(zip(self.agents, returns(self.position), strict=True))
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | NDArray[np.uint8] | None:
        match self.render_mode:
            case "ansi":
                return draw(self.position)
            case "rgb_array":
                return self._picture()
            case "human":
                print(draw(self.position), end="\n\n")
            case _:
                logger.warn("render() needs a render_mode")
        return None

    def _picture(self) -> NDArray[np.uint8]:
        colors = np.where(board_cells(self.rules)[:, :, None], _FREE, _HOLE).astype(np.uint8)
        codes = {look["letter"]: look["color"] for look in piece_looks(self.rules)}
        for move in self.position.moves:
            for file, rank in move.points:
                colors[rank, file] = list(bytes.fromhex(codes[move.piece][1:]))
        return colors[::-1].repeat(_CELL_PIXELS, 0).repeat(_CELL_PIXELS, 1)

    def close(self) -> None:
        """There is no window or file to close."""
