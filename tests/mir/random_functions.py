# ruff: noqa: E501 - an instruction of MIR is one line
"""Seeded random functions, one sort for each pass."""

from tests.mir.random_flow import Booleans, Scalars
from tests.mir.random_writer import EXEC, NUMBERS, SCC, Writer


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
        name = self.word("ADD SUB MUL AND OR XOR SHL LSHR ASHR SMIN UMAX")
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
        test = self.word("eq ne ugt uge ult ule sgt sge slt sle")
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
