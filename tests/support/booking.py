"""An operator's form with a reference scope of its own, and that scope's file of entries."""

import json

ROOM = {"type": "string", "x-codraft": {"reference": "rooms"}}
BOOKING = {
    "title": "Booking",
    "x-codraft": {"referenceScopes": ["rooms"]},
    "properties": {
        "room": ROOM,
        "setup": {"type": "object", "x-codraft": {"parametersOf": ["room"]}},
        "fallbacks": {"type": "array", "items": ROOM},
    },
}
ROOMS = [
    {
        "name": "Atrium",
        "description": "Under the glass roof.",
        "aliases": ["the big one", "ground floor"],
        "parameters": {"properties": {"seats": {"type": "integer", "maximum": 80}}},
    },
    {"name": "Attic", "description": "Quiet, with a projector."},
    {"name": "Café & bar", "aliases": ["ground floor"]},
]


def write_booking(folder, form=BOOKING, **rooms):
    """Returns the folder, to be given to `--forms`."""
    (folder / "references").mkdir(parents=True)
    (folder / "booking.json").write_text(json.dumps(form))
    (folder / "references" / "rooms.json").write_text(json.dumps({"entries": ROOMS} | rooms))
    return folder
