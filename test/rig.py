"""A camera and a listener around a real depth_node process."""

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2
from std_msgs.msg import Header

from uw_depth_ros.ros.conversions import image_message

OUTPUTS = {"image": Image, "camera_info": CameraInfo, "points": PointCloud2}


def frame(rgb, encoding="rgb8", frame_id="optical"):
    return image_message(rgb, encoding, Header(frame_id=frame_id))


def floats(message):
    return np.frombuffer(message.data, np.float32).reshape(message.height, message.width, -1).squeeze()


class Rig:
    def __init__(self, graph, namespace, parameters=None, qos=10, remaps=(), listen=True, transport="raw"):
        self.graph, self.namespace, self.sent = graph, namespace, 0
        parameters = {"backend": "onnxruntime", "image_transport": transport} | (parameters or {})
        self.node = graph.start("depth_node", parameters, [f"__ns:={namespace}", "image:=cam/image_raw", *remaps])
        kind, suffix = (Image, "") if transport == "raw" else (CompressedImage, "/compressed")
        self.camera = graph.node.create_publisher(kind, f"{namespace}/cam/image_raw{suffix}", qos)
        self._infos = graph.node.create_publisher(CameraInfo, f"{namespace}/cam/camera_info", qos)
        self.info = None
        self._beside = {}
        self._reports = graph.collect(DiagnosticArray, "/diagnostics")
        topics = {f"{level}/{name}": kind for level in ("coarse", "fine") for name, kind in OUTPUTS.items()}
        topics["preview/compressed"] = CompressedImage
        self.seen = {
            name: graph.collect(kind, f"{namespace}/uw_depth/{name}") for name, kind in topics.items() if listen
        }
        assert graph.spin_until(self.camera.get_subscription_count), self.node.log

    def send(self, message):
        if self.info:
            self._infos.publish(self.info)
        self.sent += 1
        message.header.stamp.sec = self.sent
        for publisher, other in self._beside.values():
            if other is not None:
                getattr(other, "header", Header()).stamp.sec = self.sent
                publisher.publish(other)
        self.camera.publish(message)

    def beside(self, topic, message):
        """From now on, send this with every frame and with its stamp. None ends that."""
        if topic not in self._beside:
            self._beside[topic] = self.graph.node.create_publisher(type(message), f"{self.namespace}/{topic}", 10), None
        self._beside[topic] = self._beside[topic][0], message

    def listen(self, name, kind, qos=10):
        self.seen[name] = self.graph.collect(kind, f"{self.namespace}/uw_depth/{name}", qos)

    def until(self, message, output, condition):
        """Send the frame until the output meets the condition."""
        for _ in range(100):
            if condition(answer := self.ask(message, output)[0]):
                return answer
        raise AssertionError(f"{output} never met the condition:\n{self.node.log}")

    def ask(self, message, *outputs):
        """Send the frame until it comes back on all these outputs, and return their messages."""

        def answers():
            found = [each for name in outputs for each in self.seen[name] if each.header.stamp.sec == self.sent]
            return found if len(found) == len(outputs) else None

        for _ in range(60):
            self.send(message)
            if self.graph.spin_until(answers, 0.4):
                return answers()
        raise AssertionError(f"no answer on {outputs}:\n{self.node.log}")

    def status(self, condition=lambda _: True, sending=None):
        """The next diagnostic status that meets the condition, as a dictionary. A list of frames is sent in turn."""
        self._reports.clear()
        status = None
        for _ in range(200):
            if sending:
                self.send(sending[self.sent % len(sending)] if isinstance(sending, list) else sending)
            if self.graph.spin_until(lambda: self._reports, 0.1):
                latest = self._reports.pop().status[0]
                if not f"/{latest.name}".startswith(f"{self.namespace}/"):
                    continue
                status = {"level": latest.level, "message": latest.message} | {v.key: v.value for v in latest.values}
                if condition(status):
                    return status
        raise AssertionError(f"the last status was {status}:\n{self.node.log}")

    def call(self, service_type, name, **request):
        client = self.graph.node.create_client(service_type, f"{self.namespace}/uw_depth/{name}")
        assert self.graph.spin_until(client.service_is_ready)
        future = client.call_async(service_type.Request(**request))
        assert self.graph.spin_until(future.done)
        return future.result()

    def set(self, name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        return self.call(SetParameters, "set_parameters", parameters=parameters).results[0]
