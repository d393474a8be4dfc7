# ruff: noqa: E501 - an instruction of MIR is one line
"""Random functions with branches and loops."""

from tests.mir.random_writer import EXEC, NUMBERS, SCC, STEERS, Writer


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
        self.define("sreg_32", f"S_{self.word(names)} {self.sources()}, {SCC}")

    def unary(self):
        plain = "BREV_B32 FF1_I32_B32 FLBIT_I32_B32 FLBIT_I32 SEXT_I32_I8 SEXT_I32_I16 MOV_B32"
        pairs = "MUL_I32 MUL_HI_U32 BFM_B32 PACK_LL_B32_B16 PACK_LH_B32_B16 PACK_HH_B32_B16"
        text = self.one(
            f"S_{self.word(plain)} {self.pick('sreg_32')}",
            f"S_{self.one('NOT_B32', 'ABS_I32', 'BCNT1_I32_B32')} {self.pick('sreg_32')}, {SCC}",
            f"S_{self.one(*(x for x in pairs.split() if self.has(f'S_{x}')))} {self.sources()}",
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
        own = list(self.pools["vreg_1"])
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
        # llc goes wrong where the PHI, or a value from an inner loop, is read after the loop.
        if not self.seed % 2:
            self.pools["vreg_1"] = [*(each for each in own if each != carried), value]
