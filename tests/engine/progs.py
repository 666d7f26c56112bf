"""The least game code that Quake's engines run, so that no commercial data is needed.

It drops a player's box at each spawn, through the engine's own traces, and prints `dropped 1` and
where it came to rest, or `dropped 0` if it was stuck or found no floor. It also prints
`world.model`, by which real games tell their levels apart.
"""

import struct

SPRITE_NAME = "progs/player.mdl"
SPRITE = b"IDSP" + struct.pack("<13i", 1, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 1, 1) + b"\0"

DONE, LOAD_VECTOR, COPY_VECTOR, CALL = 0, 25, 32, 51
RESULT, FIRST_ARGUMENT, SELF, START_FRAME, ENGINE_GLOBALS = 1, 4, 28, 83, 92
ORIGIN_FIELD, CLASS_FIELD, MODEL_FIELD, ENGINE_FIELDS = 10, 28, 29, 105
STRING, VECTOR, FUNCTION = 1, 3, 6
SET_SIZE, PRECACHE_MODEL, PRINT, NUMBER_TEXT, VECTOR_TEXT, DROP_TO_FLOOR = 4, 20, 25, 26, 27, 34


class Program:
    def __init__(self) -> None:
        self.statements = [bytes(8)]
        self.functions = [bytes(36)]
        self.strings = bytearray(1)
        self.globals = bytearray(4 * ENGINE_GLOBALS)

    def string(self, text: str) -> int:
        self.strings += text.encode() + b"\0"
        return len(self.strings) - len(text) - 1

    def constant(self, layout: str, *values: float) -> int:
        """Each takes the room of a vector, so that one instruction can copy any."""
        self.globals += struct.pack(layout, *values).ljust(12, b"\0")
        return len(self.globals) // 4 - 3

    def text(self, text: str) -> int:
        return self.constant("<i", self.string(text))

    def begin(self, name: str, builtin: int = 0) -> int:
        start = -builtin if builtin else len(self.statements)
        self.functions.append(struct.pack("<7i8x", start, 0, 0, 0, self.string(name), 0, 0))
        return len(self.functions) - 1

    def emit(self, operation: int, a: int = 0, b: int = 0, c: int = 0) -> None:
        self.statements.append(struct.pack("<4H", operation, a, b, c))

    def call(self, builtin: int, *arguments: int) -> int:
        """Returns the global that keeps the result."""
        for index, argument in enumerate(arguments):
            self.emit(COPY_VECTOR, argument, FIRST_ARGUMENT + 3 * index)
        self.emit(CALL + len(arguments), self.constant("<i", self.begin("", builtin)))
        result = self.constant("<i", 0)
        self.emit(COPY_VECTOR, RESULT, result)
        return result

    def file(self) -> bytes:
        def definitions(*rows: tuple[int, int, str]) -> list[bytes]:
            return [bytes(8), *(struct.pack("<2Hi", a, b, self.string(c)) for a, b, c in rows)]

        names = definitions((FUNCTION, START_FRAME, "StartFrame"))
        fields = definitions(
            (STRING, CLASS_FIELD, "classname"),
            (STRING, MODEL_FIELD, "model"),
            (VECTOR, ORIGIN_FIELD, "origin"),
        )
        self.strings += bytes(-len(self.strings) % 4)
        tables = (self.statements, names, fields, self.functions)
        sections = [(b"".join(rows), len(rows)) for rows in tables]
        sections += [(bytes(self.strings), len(self.strings))]
        sections += [(bytes(self.globals), len(self.globals) // 4)]
        header, body = struct.pack("<2i", 6, 5927), b""
        for data, count in sections:
            header += struct.pack("<2i", 60 + len(body), count)
            body += data
        return header + struct.pack("<i", ENGINE_FIELDS) + body


def dropping_game(bottom: float, top: float) -> Program:
    """For a player who reaches from `bottom` to `top` about the origin."""
    program = Program()
    struct.pack_into("<i", program.globals, 4 * START_FRAME, program.begin("StartFrame"))
    program.emit(DONE)
    program.begin("worldspawn")
    program.call(PRECACHE_MODEL, program.text(SPRITE_NAME))
    model = program.constant("<i", 0)
    program.emit(LOAD_VECTOR, SELF, program.constant("<i", MODEL_FIELD), model)
    program.call(PRINT, program.text("world.model is "), model, program.text("\n"))
    program.emit(DONE)

    program.begin("info_player_start")
    program.begin("info_player_deathmatch")
    box = program.constant("<3f", -16, -16, bottom), program.constant("<3f", 16, 16, top)
    program.call(SET_SIZE, SELF, *box)
    landed = program.call(NUMBER_TEXT, program.call(DROP_TO_FLOOR))
    origin = program.constant("<i", 0)
    program.emit(LOAD_VECTOR, SELF, program.constant("<i", ORIGIN_FIELD), origin)
    place = program.call(VECTOR_TEXT, origin)
    program.call(PRINT, program.text("dropped "), landed, place, program.text("\n"))
    program.emit(DONE)
    return program
