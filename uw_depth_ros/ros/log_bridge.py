"""The core's log, which knows nothing of ROS, shown in the node's."""

import logging

from rclpy.node import Node


class LogBridge(logging.Handler):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self._ros_logger = node.get_logger()
        logger = logging.getLogger("uw_depth_ros")
        logger.setLevel(logging.INFO)
        logger.addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        # Two calls, because rclpy ties a severity to each line that logs.
        if record.levelno >= logging.WARNING:
            self._ros_logger.warning(record.getMessage())
        else:
            self._ros_logger.info(record.getMessage())
