"""One planner, kept up to date with the inbox, or the reason why it cannot be trusted."""

from collections.abc import Callable

from astar_planner.cell_config import check_reach
from astar_planner.config import PlannerConfig
from astar_planner.errors import ErrorCode, InvalidInputError, PlanningError
from astar_planner.planner import Planner
from astar_planner.service.faults import log_fault, refusal_for
from astar_planner.service.inbox import Inbox, PatchedMap
from astar_planner.service.interface import DEFAULT_FRAME, Host
from astar_planner.service.keepout import Keepout

_DOING = "taking in the map, the mask, the zones or the settings"


class MapState:
    """Used only in the worker's jobs. Calls `on_change` when what is planned on has changed.

    Attributes:
        frame: The map's.
        description: Its size and place, in words.
        config: The settings that were last taken from the inbox.
        version: Counts the changes to the costs, and to whether they are in doubt.
        doubt: Why requests must be refused, or None.
        has_failed: Whether that is because taking something in raised an exception.
    """

    def __init__(
        self, inbox: Inbox, host: Host, map_topic: str, on_change: Callable[[Planner, str], None]
    ) -> None:
        self.frame = DEFAULT_FRAME
        self.description = ""
        self.config = inbox.config
        self.version = 0
        self.doubt: PlanningError | None = None
        self.has_failed = False
        self._inbox = inbox
        self._host = host
        self._map_topic = map_topic
        self._on_change = on_change
        self._planner: Planner | None = None
        self._arrivals_seen = -1
        self._has_changed = False
        self._map: PatchedMap | None = None
        self._applied_config: PlannerConfig | None = None
        self._too_fine: PatchedMap | None = None
        self._keepout = Keepout(host.frames)

    @property
    def is_behind(self) -> bool:
        """Whether `catch_up` may have something to do."""
        is_waiting = self.has_failed or self._keepout.follows_tf
        return is_waiting or self._arrivals_seen != self._inbox.arrivals

    def trusted_planner(self) -> Planner:
        """Return the planner with all that has arrived, or raise the doubt."""
        self.catch_up()
        if self.doubt:
            # Raising one exception again and again would pile up its traceback.
            raise PlanningError(self.doubt.code, self.doubt.message)
        assert self._planner is not None
        return self._planner

    def catch_up(self) -> None:
        """Take in what has arrived. What fails stays in the inbox, for the next call."""
        if not self.is_behind:
            return
        self._arrivals_seen = self._inbox.arrivals
        had_failed = self.has_failed
        self.has_failed = False
        try:
            self._take_in()
        except PlanningError as doubt:
            self._set_doubt(doubt)
        except Exception as error:
            self.has_failed = True
            self._has_changed = True  # the planner may be on the old state or the new
            if not had_failed:
                log_fault(self._host.log, _DOING, error)
            self._set_doubt(refusal_for(error, _DOING))
        else:
            self._set_doubt(None)
            if self._has_changed:
                self._has_changed = False
                self.version += 1
                self.show_again()

    def show_again(self) -> None:
        """Call `on_change`, if there is a planner to trust."""
        if self._planner and not self.doubt:
            self._on_change(self._planner, self.frame)

    def _set_doubt(self, doubt: PlanningError | None) -> None:
        old_code = self.doubt.code if self.doubt else None
        new_code = doubt.code if doubt else None
        self.doubt = doubt
        if new_code == old_code:
            return
        self.version += 1
        if doubt and new_code != ErrorCode.NO_MAP:
            self._host.log.error(f"Refusing requests. {doubt}")
        elif not doubt and old_code not in (None, ErrorCode.NO_MAP):
            self._host.log.info("Serving requests again")

    def _take_in(self) -> None:
        """Bring the planner up to date, or raise a doubt as `PlanningError`."""
        inbox = self._inbox
        bad_map = inbox.bad_map  # it is cleared after `map` is set, so it is read before
        newest = inbox.map
        config = self.config = inbox.config
        if newest is None:
            raise self._no_map(bad_map.reason if bad_map else "")
        try:
            check_reach(config, newest.whole.grid.resolution)
        except InvalidInputError as error:
            if newest is not self._too_fine:
                self._too_fine = newest
                self._host.log.error(f"Refused a map: {error}")
            if self._planner is None:
                raise self._no_map(str(error)) from None
            raise self._map_doubt(str(error), "Change that setting, or the map") from None
        planner = self._take_map(newest, config)
        for patch in newest.waiting():
            self._has_changed |= planner.patch(patch.x, patch.y, patch.cells)
            newest.drop_oldest()
        if bad_map:
            raise self._map_doubt(bad_map.reason, "Publish a good map")
        if newest.loss:
            raise PlanningError(
                ErrorCode.MAP_IN_DOUBT,
                f"the map may lack an obstacle: {newest.loss}. "
                f"Publish a whole map with a new stamp on {self._map_topic}",
            )
        if (zones := inbox.zones) is not planner.zones:
            self._has_changed = True
            planner.set_zones(zones)
        self._has_changed |= self._keepout.apply(inbox.mask, planner, newest.whole)

    def _take_map(self, newest: PatchedMap, config: PlannerConfig) -> Planner:
        whole = newest.whole
        is_new = newest is not self._map
        is_first = self._planner is None
        planner = self._planner
        is_new_config = config is not self._applied_config
        is_new_graph = planner is None or (is_new_config and not config.same_graph(planner.config))
        self._has_changed |= is_new_graph
        # One after the other, new settings might not suit the old map, nor the old ones the new.
        if planner is None or (is_new and is_new_graph):
            planner = self._planner = Planner(whole.grid, config)
            self._keepout = Keepout(self._host.frames)
        else:
            if is_new_config:
                self._applied_config = None  # after an exception, the planner may have either
                planner.configure(config)
            if is_new:
                self._has_changed |= planner.update(whole.grid)
        self._applied_config = config
        self._map = newest
        self.description = whole.grid.description
        if is_first or whole.frame != self.frame:
            self.frame = whole.frame
            self._has_changed = True
            self._host.log.info(f"Planning on a map of {self.description}, in {whole.frame!r}")
        return planner

    def _no_map(self, why_refused: str) -> PlanningError:
        topic = self._map_topic
        if why_refused:
            message = f"the last map on {topic} was refused: {why_refused}"
        elif self.config.map_type == "costmap":
            message = (
                f"there is no current costmap from {topic}. Check that Nav2's costmap is running, "
                "and that TF has the robot's pose"
            )
        else:
            message = f"no map has arrived on {topic} yet. Wait, start a map server, or remap `map`"
        return PlanningError(ErrorCode.NO_MAP, message)

    def _map_doubt(self, why_refused: str, remedy: str) -> PlanningError:
        message = f"the last map on {self._map_topic} was refused: {why_refused}. {remedy}"
        return PlanningError(ErrorCode.MAP_IN_DOUBT, message)
