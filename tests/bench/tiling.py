"""A large Quake source, made by setting copies of a smaller one side by side."""

import math
import re
from decimal import Decimal

POINT = re.compile(rb"\(\s*(\S+)\s+(\S+)\s+(\S+?)\s*\)")
ORIGIN = re.compile(rb'^"origin"\s+"\s*(\S+) +(\S+) ', re.MULTILINE)
SIDE = re.compile(rb"^(?:\([^()\n]*\) *){3}", re.MULTILINE)
# Entities start with a brace and a key on lines of their own, as editors write them.
ENTITY = re.compile(rb'^(?=\{\r?\n")', re.MULTILINE)
BRUSH = re.compile(rb"^\{\r?\n(?:\(.*\n)+\}\r?\n", re.MULTILINE)
SHINES_EVERYWHERE = re.compile(rb'^"_(?:surface|sun|sunlight[23])"', re.MULTILINE)
GAP = 1024


def moved(text: bytes, x: int, y: int) -> bytes:
    def pair(match: re.Match[bytes]) -> bytes:
        return f"{Decimal(match[1].decode()) + x} {Decimal(match[2].decode()) + y} ".encode()

    def side(match: re.Match[bytes]) -> bytes:
        return POINT.sub(lambda point: b"( " + pair(point) + point[3] + b" )", match[0])

    return ORIGIN.sub(lambda match: b'"origin" "' + pair(match), SIDE.sub(side, text))


def renamed(entity: bytes, copy: int) -> bytes:
    """A spotlight must aim within its copy. Switched lights keep their names: styles are few."""
    is_light = re.search(rb'"classname"\s+"light', entity)
    key = rb"target" if is_light else rb"(?:kill)?target(?:name)?"
    return re.sub(rb'^("' + key + rb'"\s+"[^"]+)', rb"\1_%d" % copy, entity, flags=re.MULTILINE)


def own_ids(entity: bytes, copy: int) -> bytes:
    """TrenchBroom's layers and groups go by number."""
    key = rb'^("_tb_(?:id|layer|group)" "\d+)'
    return re.sub(key, rb"\g<1>%02d" % copy, entity, flags=re.MULTILINE)


def tile(source: bytes, copies: int) -> bytes:
    """No passage joins the copies, so none of them sees or lights another."""
    _, world, *others = ENTITY.split(source)
    points = [point for side in SIDE.findall(source) for point in POINT.findall(side)]
    spans = [[float(point[axis]) for point in points] for axis in range(2)]
    step_x, step_y = (GAP * (math.ceil((max(span) - min(span)) / GAP) + 1) for span in spans)
    columns = math.ceil(math.sqrt(copies))
    brushes, all_brushes, entities = b"".join(BRUSH.findall(world)), b"", b""
    for copy in range(copies):
        x, y = (copy % columns - columns // 2) * step_x, (copy // columns - columns // 2) * step_y
        all_brushes += moved(brushes, x, y)
        own = (one for one in others if copy == 0 or not SHINES_EVERYWHERE.search(one))
        entities += b"".join(moved(own_ids(renamed(one, copy), copy), x, y) for one in own)
    keys = b"".join(re.findall(rb'^".*\n', world, re.MULTILINE))
    return b"{\n" + keys + all_brushes + b"}\n" + entities
