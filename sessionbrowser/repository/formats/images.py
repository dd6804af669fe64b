"""Images inside a record. Clients wrap them in many ways, but all as base64, so its start gives them away."""

import base64
import re

import orjson

from sessionbrowser.model.message import Image

# Only pictures: a viewer may run what is in an SVG.
_SUFFIXES = {b"iVBORw0KGgo": ".png", b"/9j/": ".jpg", b"R0lGOD": ".gif", b"UklGR": ".webp"}
_ENCODED = re.compile(rb'(?:"|base64,)((' + b"|".join(_SUFFIXES) + rb')[A-Za-z0-9+/]{20,})=*\\*"')


def images_in(record: object) -> list[Image]:
    """Of JSON, parsed or as bytes. One that is stored twice is given once."""
    text = record if isinstance(record, bytes) else orjson.dumps(record)
    found = dict(_ENCODED.findall(text.replace(b"\\/", b"/")))
    return [
        Image(_SUFFIXES[start], base64.b64decode(data + b"=="))
        for data, start in found.items()
        if len(data) % 4 != 1  # Cut short.
    ]
