"""Seeded random functions, one sort for each pass."""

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


class Scalars(Writer):
    """Scalar code that depends on vector registers, with uniform branches and loops."""

    def write(self, size):
        for n in range(2):
            self.define("vgpr_32", f"COPY $vgpr{n}")
            self.define("sreg_32", f"COPY $sgpr{4 + n}")
        self.define("sreg_64", f"COPY {self.define('vreg_64', 'COPY $vgpr2_vgpr3')}")
        self.define("sreg_64", "COPY $sgpr6_sgpr7")
        self.work(size, 2)
        return self.text(["sreg_32", "sreg_64", "vgpr_32"])

    def work(self, size, depth):
        for _ in range(size):
            if depth and self.random.random() < 0.08:
                self.one(self.branch, self.loop)(depth - 1)
            else:
                steps = self.copy, self.copy, self.binary, self.unary, self.wide, self.flagged
                self.one(*steps, self.carry, self.tuple)()

    def sources(self):
        return f"{self.pick('sreg_32')}, {self.one(self.pick('sreg_32'), self.one(*NUMBERS))}"

    def copy(self):
        if self.random.random() < 0.3:
            self.define(
                "vgpr_32", self.one(f"COPY {self.pick('sreg_32')}", f"V_MOV_B32_e32 37, {EXEC}")
            )
        self.define("sreg_32", f"COPY {self.pick('vgpr_32')}")

    def binary(self):
        names = "ADD_I32 SUB_I32 ADD_U32 SUB_U32 AND_B32 OR_B32 XOR_B32 XNOR_B32 NAND_B32 NOR_B32 "
        names += "ANDN2_B32 ORN2_B32 LSHL_B32 LSHR_B32 ASHR_I32 MIN_I32 MAX_U32 BFE_U32 BFE_I32 ABSDIFF_I32"
        self.define("sreg_32", f"S_{self.one(*names.split())} {self.sources()}, {SCC}")

    def unary(self):
        plain = (
            "BREV_B32 FF1_I32_B32 FLBIT_I32_B32 FLBIT_I32 SEXT_I32_I8 SEXT_I32_I16 MOV_B32".split()
        )
        pairs = "MUL_I32 MUL_HI_U32 BFM_B32 PACK_LL_B32_B16 PACK_LH_B32_B16 PACK_HH_B32_B16".split()
        text = self.one(
            f"S_{self.one(*plain)} {self.pick('sreg_32')}",
            f"S_{self.one('NOT_B32', 'ABS_I32', 'BCNT1_I32_B32')} {self.pick('sreg_32')}, {SCC}",
            f"S_{self.one(*(x for x in pairs if self.has(f'S_{x}')))} {self.sources()}",
            f"S_{self.one('FF1', 'FLBIT')}_I32_B64 {self.pick('sreg_64')}",
            f"S_BCNT1_I32_B64 {self.pick('sreg_64')}, {SCC}",
        )
        self.define("sreg_32", text)

    def wide(self):
        a, b = self.pick("sreg_64"), self.one(self.pick("sreg_64"), -3)
        text = self.one(
            f"S_{self.one('AND', 'OR', 'XOR', 'NAND', 'ANDN2', 'XNOR')}_B64 {a}, {b}, {SCC}",
            f"S_{self.one('LSHL_B64', 'LSHR_B64', 'ASHR_I64')} {a}, {self.pick('sreg_32')}, {SCC}",
            f"S_{self.one('ADD', 'SUB')}_U64_PSEUDO {a}, {b}, implicit-def dead $scc",
            f"S_NOT_B64 {a}, {SCC}",
            f"S_BREV_B64 {a}",
            f"S_BFE_I64 {a}, {self.one(8, 16, 32) << 16}, {SCC}",
        )
        self.define("sreg_64", text)

    def compare(self):
        test = self.one("EQ_U32", "LG_U32", "LT_I32", "GE_U32", "GT_I32", "LE_U32")
        self.lines.append(f"S_CMP_{test} {self.sources()}, {SCC}")

    def flagged(self):
        self.one(self.compare, self.binary)()
        for _ in range(self.one(1, 2)):
            if self.one(True, False):
                self.define("sreg_32", f"S_CSELECT_B32 {self.sources()}, implicit $scc")
            else:
                self.define("sreg_64", f"S_CSELECT_B64 {self.pick('sreg_64')}, 0, implicit $scc")

    def carry(self):
        first, rest = self.one(("ADD", "ADDC"), ("SUB", "SUBB"))
        if self.random.random() < 0.2:
            self.compare()
        else:
            self.define("sreg_32", f"S_{first}_U32 {self.sources()}, {SCC}")
        for _ in range(self.one(1, 2)):
            self.define("sreg_32", f"S_{rest}_U32 {self.sources()}, {SCC}, implicit $scc")

    def tuple(self):
        low, high = (self.pick(self.one("sreg_32", "vgpr_32")) for _ in range(2))
        text = self.one(
            f"REG_SEQUENCE {low}, %subreg.sub0, {high}, %subreg.sub1",
            f"INSERT_SUBREG {self.pick('sreg_64')}, {high}, %subreg.sub1",
        )
        self.define("sreg_32", f"COPY {self.define('sreg_64', text)}.sub{self.one(0, 1)}")

    def branch(self, depth):
        before, source, old = self.saved(), self.block, self.pick("sreg_32")
        then, join = self.new_block(), self.new_block()
        self.compare()
        self.lines.append(f"S_CBRANCH_SCC{self.one(0, 1)} %bb.{join}, implicit $scc")
        self.start(then)
        self.work(3, depth)
        new, last = self.pick(self.one("sreg_32", "vgpr_32")), self.block
        self.start(join)
        self.pools = before
        self.define("sreg_32", f"PHI {old}, %bb.{source}, {new}, %bb.{last}")

    def loop(self, depth):
        zero, first = self.define("sreg_32", "S_MOV_B32 0", "count"), self.pick("sreg_32")
        source, top, latch, value, count = (
            self.block,
            self.new_block(),
            self.new_block(),
            self.fresh(),
            self.fresh(),
        )
        self.start(top)
        turn = self.define("sreg_32", f"PHI {zero}, %bb.{source}, {count}, %bb.{latch}", "count")
        self.define("sreg_32", f"PHI {first}, %bb.{source}, {value}, %bb.{latch}")
        self.work(3, depth)
        self.start(latch)
        self.define("sreg_32", f"S_XOR_B32 {self.sources()}, {SCC}", name=value)
        self.define("sreg_32", f"S_ADD_I32 {turn}, 1, {SCC}", "count", count)
        self.lines += [
            f"S_CMP_LT_U32 {count}, 2, {SCC}",
            f"S_CBRANCH_SCC1 %bb.{top}, implicit $scc",
        ]
        self.start(self.new_block())


class Booleans(Writer):
    """Booleans that cross divergent branches, and leave divergent loops."""

    def write(self, size):
        for n in range(4):
            self.define("vgpr_32", f"COPY $vgpr{n}")
        self.boolean()
        self.work(size, 3)
        for name in self.pools["vreg_1"][-4:]:
            self.define("vgpr_32", f"COPY {name}")
        return self.text(["vgpr_32"])

    def work(self, size, depth):
        for _ in range(size):
            if depth and self.random.random() < 0.3:
                self.one(self.branch, self.loop)(depth - 1)
            else:
                self.one(self.boolean, self.boolean, self.select)()

    def test(self):
        a, b = self.pick("vgpr_32"), self.pick("vgpr_32")
        return self.define(self.mask, f"V_CMP_{self.one('LT', 'GE')}_U32_e64 {a}, {b}, {EXEC}")

    def boolean(self, name=None):
        if self.random.random() < 0.3:
            source = self.define(self.mask, f"S_MOV_B{self.lanes} {self.one(0, -1)}")
        else:
            source = self.test()
        return self.define("vreg_1", f"COPY {source}", name=name)

    def select(self):
        test, a, b = (
            self.define(self.condition, f"COPY {self.pick('vreg_1')}"),
            self.pick("vgpr_32"),
            self.pick("vgpr_32"),
        )
        self.define("vgpr_32", f"V_CNDMASK_B32_e64 0, {a}, 0, {b}, {test}, {EXEC}")

    def branch(self, depth):
        old, test, source = self.boolean(), self.test(), self.block
        then, join, before = self.new_block(), self.new_block(), self.saved()
        waiting = self.define(self.mask, f"SI_IF {test}, %bb.{join}, {STEERS}", "saved")
        self.start(then)
        self.work(2, depth)
        new, last = self.boolean(), self.block
        self.start(join)
        self.pools = before
        self.define("vreg_1", f"PHI {old}, %bb.{source}, {new}, %bb.{last}")
        self.lines.append(f"SI_END_CF {waiting}, {STEERS}")

    def loop(self, depth):
        turns = self.define("vgpr_32", f"V_AND_B32_e64 3, {self.pick('vgpr_32')}, {EXEC}", "count")
        none, first = self.define(self.mask, f"S_MOV_B{self.lanes} 0"), self.boolean()
        source, top, latch = self.block, self.new_block(), self.new_block()
        left, done, value = self.fresh(), self.fresh(), self.fresh()
        self.start(top)
        were_done = self.define(
            self.mask, f"PHI {none}, %bb.{source}, {done}, %bb.{latch}", "saved"
        )
        turn = self.define("vgpr_32", f"PHI {turns}, %bb.{source}, {left}, %bb.{latch}")
        carried = self.define("vreg_1", f"PHI {first}, %bb.{source}, {value}, %bb.{latch}")
        self.work(2, depth)
        self.start(latch)
        self.boolean(value)
        self.define("vgpr_32", f"V_LSHRREV_B32_e64 1, {turn}, {EXEC}", "count", left)
        leaves = self.define(self.mask, f"V_CMP_EQ_U32_e64 0, {left}, {EXEC}")
        self.define(
            self.mask, f"SI_IF_BREAK {leaves}, {were_done}, implicit-def dead $scc", "saved", done
        )
        self.lines.append(f"SI_LOOP {done}, %bb.{top}, {STEERS}")
        self.start(self.new_block())
        self.lines.append(f"SI_END_CF {done}, {STEERS}")
        # llc goes wrong where this is read after the loop, so only odd seeds do that.
        if not self.seed % 2:
            self.pools["vreg_1"].remove(carried)


class Generics(Writer):
    """Generic opcodes, with their banks chosen."""

    header = "legalized: true\nregBankSelected: true\ntracksRegLiveness: true\n"

    def write(self, size):
        for bank, first in ("sgpr", 4), ("vgpr", 0):
            pair = f"${bank}{first + 2}_{bank}{first + 3}"
            for of, source in (
                ("s32", f"${bank}{first}"),
                ("p3", f"${bank}{first + 1}"),
                ("s64", pair),
                ("p1", pair),
            ):
                self.define(f"{bank}({of})", f"COPY {source}")
        for _ in range(size):
            self.one(
                self.binary, self.binary, self.pointer, self.constant, self.select, self.resize
            )(self.one("sgpr", "vgpr"))
        return self.text(
            [f"{bank}({of})" for bank in ("sgpr", "vgpr") for of in ("s32", "s64", "p1", "p3")]
        )

    def pair(self, bank, first, second):
        banks = self.one((bank, bank), ("sgpr", bank), (bank, "sgpr"))
        return f"{self.pick(f'{banks[0]}({first})')}, {self.pick(f'{banks[1]}({second})')}"

    def binary(self, bank):
        name = self.one(*"ADD SUB MUL AND OR XOR SHL LSHR ASHR SMIN UMAX".split())
        can_be_wide = name in ("ADD", "SUB", "SHL", "LSHR", "ASHR") or (
            bank == "sgpr" and name in ("AND", "OR", "XOR")
        )
        of = self.one("s32", "s64") if can_be_wide else "s32"
        self.define(
            f"{bank}({of})", f"G_{name} {self.pair(bank, of, 's32' if 'SH' in name else of)}"
        )

    def pointer(self, bank):
        of, offset = self.one(("p1", "s64"), ("p3", "s32"))
        self.define(f"{bank}({of})", f"G_PTR_ADD {self.pair(bank, of, offset)}")

    def constant(self, bank):
        bits = self.one(32, 64)
        self.define(
            f"{bank}(s{bits})", f"G_CONSTANT i{bits} {self.one(*NUMBERS) << self.one(0, bits - 32)}"
        )

    def select(self, bank):
        test = self.one(*"eq ne ugt uge ult ule sgt sge slt sle".split())
        of = "s32" if bank == "sgpr" else self.one("s32", "s64")
        flag = self.define(
            "sgpr(s32)" if bank == "sgpr" else "vcc(s1)",
            f"G_ICMP intpred({test}), {self.pair(bank, of, of)}",
            bank,
        )
        if bank == "vgpr" and self.one(True, False):
            flag = self.define(
                "vcc(s1)", f"G_{self.one('AND', 'OR', 'XOR')} {flag}, {self.pick(bank)}", bank
            )
        of = f"{bank}(s32)"
        self.define(of, f"G_SELECT {flag}, {self.pick(of)}, {self.pick(of)}")

    def resize(self, bank):
        short = self.define(
            f"{bank}({self.one('s1', 's16', 's32')})", f"G_TRUNC {self.pick(f'{bank}(s64)')}"
        )
        wide = "s64" if "(s32)" in self.lines[-1] else "s32"
        self.define(f"{bank}({wide})", f"G_{self.one('ZEXT', 'SEXT')} {short}")


class Vectors(Writer):
    """Vector code in long encodings, with carries and conditions, in virtual registers."""

    def write(self, size, pseudos=False):
        for n in range(4):
            self.define("vgpr_32", f"COPY $vgpr{n}")
        self.define("sreg_32", "COPY $sgpr4")
        self.define(self.condition, "COPY $sgpr6_sgpr7" if self.lanes == 64 else "COPY $sgpr6")
        self.wide = "vreg_64_align2" if self.target.cpu.has("GFX90A") else "vreg_64"
        self.define(self.wide, "COPY $vgpr2_vgpr3")
        self.define("sreg_64", "COPY $sgpr6_sgpr7")
        for _ in range(size):
            self.one(
                self.binary,
                self.binary,
                self.constant,
                self.masked,
                self.pseudo if pseudos else self.masked,
            )()
        return self.text(["vgpr_32", "sreg_64", self.wide])

    def vector(self):
        return self.pick("vgpr_32")

    def result(self, text):
        self.define("vgpr_32", text)

    def mask_result(self):
        name = self.fresh()
        self.pools[self.condition].append(name)
        return f"{name}:{self.condition}"

    def sources(self):
        both = [self.vector(), self.one(self.vector(), self.pick("sreg_32"), self.one(0, 7, -1))]
        self.random.shuffle(both)
        return both

    def constant(self):
        self.result(f"V_MOV_B32_e32 {self.one(*NUMBERS)}, {EXEC}")
        self.define("sreg_32", f"S_MOV_B32 {self.one(*NUMBERS)}")

    def binary(self):
        a, b = self.sources()
        if self.one(True, False):
            name = self.one(
                "AND_B32", "XOR_B32", "MAX_I32", "LSHLREV_B32", "ASHRREV_I32", "MUL_LO_U32"
            )
            self.result(f"V_{name}_e64 {a}, {b}, {EXEC}")
        else:
            name, negated = self.one("SUB_F32", "MUL_F32"), self.one(0, 0, 0, 1)
            self.result(f"V_CVT_F32_I32_e64 {a}, 0, 0, implicit $mode, {EXEC}")
            self.result(
                f"V_{name}_e64 {negated}, {self.latest()}, 0, 1073741824, 0, 0, implicit $mode, {EXEC}"
            )

    def latest(self):
        return self.pools["vgpr_32"][-1]

    def masked(self):
        (a, b), c, d, test = (
            self.sources(),
            self.vector(),
            self.one(self.vector(), 0),
            self.pick(self.condition),
        )
        c, d = self.one((c, d), (d, c))
        kind = self.one("compare", "select", "carry")
        if kind == "compare":
            self.lines.append(
                f"{self.mask_result()} = V_CMP_{self.one('LT_I32', 'GE_U32', 'EQ_U32')}_e64 {a}, {b}, {EXEC}"
            )
        elif kind == "select":
            self.result(f"V_CNDMASK_B32_e64 0, {c}, 0, {d}, {test}, {EXEC}")
        else:
            text = self.one(
                f"V_{self.one('ADD', 'SUB')}_CO_U32_e64 {a}, {b}",
                f"V_{self.one('ADDC', 'SUBB')}_U32_e64 {c}, {d}, {test}",
            )
            self.result(f"{text}, 0, {EXEC}")
            self.lines[-1] = self.lines[-1].replace(" = ", f", {self.mask_result()} = ")

    def pseudo(self):
        a, b, name = (
            self.pick(self.wide),
            self.one(self.pick(self.wide), -1),
            self.one("ADD", "SUB"),
        )
        test = self.one(
            self.pick(self.condition), "$exec" if self.lanes == 64 else self.pick(self.condition)
        )
        kind = self.one("select", "vector", "scalar")
        if kind == "select" and self.lanes == 64:
            self.define(self.wide, f"V_CNDMASK_B64_PSEUDO {a}, {b}, {test}, {EXEC}")
        elif kind == "vector":
            self.define(
                self.wide,
                f"V_{name}_U64_PSEUDO {a}, {self.pick('sreg_64')}, implicit-def dead $vcc, {EXEC}",
            )
        else:
            self.define(
                "sreg_64",
                f"S_{name}_U64_PSEUDO {self.pick('sreg_64')}, {self.pick('sreg_64')}, implicit-def dead $scc",
            )


class Allocated(Vectors):
    """The same in physical registers, with literals, exchanges, shifts and what has hazards."""

    header = ""

    def write(self, size):
        self.pools = {
            "sreg_32": ["$sgpr4", "$sgpr5"],
            self.condition: [self.vcc, self.vcc, self.other_mask()],
        }
        self.pools["vgpr_32"] = [f"$vgpr{n}" for n in (0, 1, 2, 3, 6, 7)]
        for _ in range(size):
            self.one(
                self.binary, self.masked, self.masked, self.literal, self.exchange, self.risky
            )()
        return self.text(["vgpr_32", "sreg_32", self.condition])

    def other_mask(self):
        return "$sgpr6_sgpr7" if self.lanes == 64 else "$sgpr6"

    def result(self, text):
        self.last = self.vector()
        self.lines.append(f"{self.last} = {text}")

    def latest(self):
        return self.last

    def mask_result(self):
        return self.pick(self.condition)

    def literal(self):
        register, number = self.pick("sreg_32"), self.one(*NUMBERS, -65, 1024, -129)
        name, dead = self.one("AND_B32", "OR_B32", "XOR_B32", "ADD_I32"), self.one("dead ", "")
        self.lines.append(self.one(
            f"{register} = S_MOV_B32 {number}",
            f"{self.vector()} = V_MOV_B32_e32 {number}, {EXEC}",
            f"{register} = S_MUL_I32 {number}, {register}",
            f"{register} = S_{name} {register}, {number}, implicit-def {dead}$scc",
            f"S_CMP_{self.one('EQ_U32', 'LT_U32', 'GT_I32')} {self.one(f'{register}, {number}', f'{number}, {register}')}, {SCC}",
        ))  # fmt: skip
        if self.lines[-1].endswith(SCC):
            self.lines.append(f"{self.pick('sreg_32')} = S_CSELECT_B32 $sgpr4, 9, implicit $scc")

    def exchange(self):
        t, x, y = self.random.sample(self.pools["vgpr_32"], 3)
        for to, source in (t, x), (x, y), (y, t):
            self.lines.append(f"{to} = V_MOV_B32_e32 {source}, {EXEC}")
            if self.random.random() < 0.2:
                self.binary()

    def risky(self):
        result, source = (self.one("$vgpr0_vgpr1", "$vgpr6_vgpr7") for _ in range(2))
        choices = [
            f"$sgpr4 = V_READLANE_B32 {self.vector()}, $sgpr5",
            f"$sgpr5 = V_READFIRSTLANE_B32 {self.vector()}, {EXEC}",
        ]
        if self.has("V_MOV_B32_dpp"):
            choices.append(f"{result} = V_LSHRREV_B64_e64 $vgpr7, {source}, {EXEC}")
            choices.append(
                f"$vgpr1 = V_MOV_B32_dpp $vgpr1, {self.vector()}, 273, 15, 15, 0, {EXEC}"
            )
        self.lines.append(self.one(*choices))


MAKERS = {
    "instruction-select": lambda seed, target, size: Generics(seed, target).write(size),
    "si-fix-sgpr-copies": lambda seed, target, size: Scalars(seed, target).write(size),
    "si-i1-copies": lambda seed, target, size: Booleans(seed, target).write(size // 3),
    "finalize-isel": lambda seed, target, size: Vectors(seed, target).write(size, pseudos=True),
    "si-shrink-instructions": lambda seed, target, size: (Vectors, Allocated)[seed % 2](
        seed, target
    ).write(size),
    "machine-scheduler": lambda seed, target, size: (Vectors, Allocated)[seed % 2](
        seed, target
    ).write(size),
    "post-RA-hazard-rec": lambda seed, target, size: Allocated(seed, target).write(size),
}
