"""A subscription that asks for as much as its publishers offer."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from uw_depth_ros.ros.process import every

_ANY_PUBLISHER = (ReliabilityPolicy.BEST_EFFORT, DurabilityPolicy.VOLATILE)
_Offer = tuple[ReliabilityPolicy, DurabilityPolicy]


class MatchedSubscription:
    """No one QoS serves every driver. Best effort matches all of them, but loses large frames that
    a reliable driver would send again, and never sees a latched message.
    """

    def __init__(self, node: Node, message_type: type, topic: str, callback: Callable[[Any], None]) -> None:
        self._node, self._type, self._topic, self._callback = node, message_type, topic, callback
        self._subscriptions: dict[_Offer, Any] = {}
        self._wanted = _ANY_PUBLISHER
        self._last: tuple[_Offer, Any] | None = None
        self._subscribe()
        self.topic: str = self._subscriptions[self._wanted].topic_name
        every(node, 0.25, self._follow_publishers)

    def _follow_publishers(self) -> None:
        offers = [each.qos_profile for each in self._node.get_publishers_info_by_topic(self.topic)]
        reliable = bool(offers) and all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        latched = reliable and all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
        self._wanted = (
            ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
        if self._wanted not in self._subscriptions:
            self._subscribe()

    def _subscribe(self) -> None:
        qos = QoSProfile(depth=2, reliability=self._wanted[0], durability=self._wanted[1])
        receive = partial(self._receive, self._wanted)
        self._subscriptions[self._wanted] = self._node.create_subscription(self._type, self._topic, receive, qos)

    def _receive(self, offer: _Offer, message: Any) -> None:
        # The old subscription stays until the new one delivers, so a change loses no message but may repeat one.
        if offer == self._wanted:
            for old in self._subscriptions.keys() - {offer}:
                self._node.destroy_subscription(self._subscriptions.pop(old))
        repeated = self._last is not None and self._last[0] != offer and self._last[1] == message.header.stamp
        self._last = (offer, message.header.stamp)
        if not repeated:
            self._callback(message)
