"""What all random functions are written with."""

from random import Random

EXEC, SCC = "implicit $exec", "implicit-def $scc"
STEERS = "implicit-def dead $exec, implicit-def dead $scc, implicit $exec"
NUMBERS = [
    0,
    1,
    -1,
    5,
    31,
    64,
    -17,
    -64,
    255,
    0x4000,
    -32768,
    0xFFFF,
    -(1 << 31),
    0x12345678,
    -1025,
]


class Writer:
    """Keeps the values of each sort that may be used at this point."""

    header = "tracksRegLiveness: true\n"

    def __init__(self, seed, target):
        self.random = Random(seed)
        self.seed = seed
        self.target = target
        self.lanes = target.cpu.conventions.lanes
        self.mask = f"sreg_{self.lanes}"
        self.condition = "sreg_64_xexec" if self.lanes == 64 else "sreg_32_xm0_xexec"
        self.vcc = "$vcc" if self.lanes == 64 else "$vcc_lo"
        self.pools = {}
        self.count = self.blocks = self.block = 0
        self.lines = ["bb.0:", "liveins: $vgpr0_vgpr1_vgpr2_vgpr3, $sgpr4_sgpr5_sgpr6_sgpr7"]

    def has(self, opcode):
        return opcode in self.target.instructions

    def one(self, *choices):
        return self.random.choice(choices)

    def pick(self, sort):
        return self.random.choice(self.pools[sort][-6:])

    def word(self, words):
        return self.one(*words.split())

    def fresh(self):
        self.count += 1
        return f"%{self.count}"

    def define(self, of, text, sort=None, name=None):
        name = name or self.fresh()
        self.lines.append(f"{name}:{of} = {text}")
        self.pools.setdefault(sort or of, []).append(name)
        return name

    def new_block(self):
        self.blocks += 1
        return self.blocks

    def start(self, block):
        self.block = block
        self.lines.append(f"bb.{block}:")

    def saved(self):
        return {sort: list(names) for sort, names in self.pools.items()}

    def text(self, shown):
        last = [name for sort in shown for name in self.pools.get(sort, [])[-4:]]
        self.lines.append(", implicit ".join(["S_ENDPGM 0", *last]))
        body = "".join(f"  {'  ' * (x[:3] != 'bb.')}{x}\n" for x in self.lines)
        return f"---\nname: f{self.seed}\n{self.header}body: |\n{body}...\n"
