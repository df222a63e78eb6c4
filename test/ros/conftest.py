import itertools

import pytest

from uw_depth_ros.ros.private_graph import PrivateGraph

from rig import Rig

_NAMESPACES = (f"/t{number}" for number in itertools.count())


@pytest.fixture
def graph():
    with PrivateGraph() as private:
        yield private


@pytest.fixture
def namespace():
    return next(_NAMESPACES)


@pytest.fixture
def rig(graph, namespace):
    return lambda *arguments, **options: Rig(graph, namespace, *arguments, **options)
