"""A trial of PaddlePaddle's plug-in for a card. This runs inside images."""

import ctypes
import importlib
import os
from typing import Any, Dict

from envbuild.payload.messages import Message, msg


def open_plugin(expect: Dict[str, Any], name: str) -> Message:
    """Open the plug-in by hand. PaddlePaddle is kept from loading it on import, which would start the card."""
    os.environ["CUSTOM_DEVICE_ROOT"] = ""
    site = os.path.dirname(importlib.import_module("paddle").__path__[0])
    ctypes.CDLL(os.path.join(site, "paddle", "base", "libpaddle.so"), ctypes.RTLD_GLOBAL)
    ctypes.CDLL(os.path.join(site, "paddle_custom_device", name), os.RTLD_LAZY)
    return msg("opened {0}", name)
