"""Responses that are sent from their serialised bytes.

rclpy's publishers take bytes, but its services and actions take only message objects, which it
copies into C with a function that it finds on their class. A stand-in class names another
function, which has the middleware read the bytes instead.
"""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation as _rclpy
from rclpy.serialization import deserialize_message

_ADDRESS = ctypes.c_void_p
_Converter = ctypes.PYFUNCTYPE(ctypes.c_bool, ctypes.py_object, _ADDRESS)
_new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, _ADDRESS, _ADDRESS, _ADDRESS)(
    ("PyCapsule_New", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(_ADDRESS, ctypes.py_object, _ADDRESS)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _SerializedMessage(ctypes.Structure):
    """rmw_serialized_message_t. Reading it needs no allocator."""

    _fields_ = (
        ("buffer", ctypes.c_char_p),
        ("buffer_length", ctypes.c_size_t),
        ("buffer_capacity", ctypes.c_size_t),
        ("allocator", _ADDRESS * 5),
    )


def response_from(serialised: bytes, message_type: type) -> Any:
    """Return what rclpy will send as these bytes. Its fields are not to be read."""
    return _maker_for(message_type)(serialised)


@functools.cache
def _maker_for(message_type: Any) -> Callable[[bytes], Any]:
    metaclass = type(message_type)
    metaclass.__import_type_support__()
    try:
        deserialise = ctypes.PyDLL(_rclpy.__file__).rmw_deserialize
        type_support = _ADDRESS(_capsule_pointer(metaclass._TYPE_SUPPORT, None))
    except (AttributeError, OSError, ValueError):  # an rclpy with other insides is only slower
        return functools.partial(deserialize_message, message_type=message_type)

    def convert(stand_in: Any, target: int) -> bool:
        size = len(stand_in.serialised)
        source = _SerializedMessage(stand_in.serialised, size, size)
        return not deserialise(ctypes.byref(source), type_support, _ADDRESS(target))

    class StandIn(message_type):  # type: ignore[misc]
        converter = _Converter(convert)  # the capsule does not keep it alive
        _CONVERT_FROM_PY = _new_capsule(ctypes.cast(converter, _ADDRESS), None, None)

        def __init__(self, serialised: bytes) -> None:
            super().__init__()
            self.serialised = serialised

    return StandIn
