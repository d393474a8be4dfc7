"""The profiling records of AMDGPU's description, and a description that has none."""

import re

import numpy as np
import pytest

import isadef
from isadef.execute.memory import Memory
from isadef.execute.recorder import AccessKind
from isadef.profile.accesses import Piece, bank_conflicts
from isadef.profile.collector import Collector
from isadef.profile.models import Models
from isadef.profile.records import BankModel, IssueUnit
from isadef.profile.result import Profile
from isadef.testing import samples
from isadef.verify.summaries import InstructionInfos

PROCESSORS = ["gfx700", "gfx950", "gfx1100", "gfx1200"]


@pytest.mark.parametrize("name", PROCESSORS)
def test_each_instruction_goes_to_one_unit(name):
    target = isadef.target(name)
    units, summaries = list(target.cpu.all_of(IssueUnit)), target.cpu.service(InstructionInfos)
    strays = set()
    for each in samples(target):
        summary = summaries.of(each.form.opcode, each.values, each.mnemonic)
        if sum(bool(summary.match(unit.members)) for unit in units) != 1:
            strays.add(each.mnemonic)
    assert strays == set()


@pytest.mark.parametrize("name", ["gfx942", "gfx950", "gfx1100", "gfx1200"])
def test_matrix_work_is_the_shape_in_the_mnemonic(name):
    target, wanted, found = isadef.target(name), {}, {}
    opcodes = [x for x in target.instructions if re.search(r"\dX\d+X\d", x)]
    for each in samples(target, *opcodes):
        m, n, k, blocks = re.search(r"(\d+)x(\d+)x(\d+)(?:_(\d+)b_)?", each.mnemonic).groups("1")
        wanted[each.opcode] = int(m) * int(n) * int(k) * int(blocks)
        found[each.opcode] = target.cpu.service(Models).of(each).multiply_adds
    assert len(found) >= 6
    assert found == wanted


@pytest.mark.parametrize(("name", "conflicts"), [("gfx1100", 1), ("gfx1200", 0)])
def test_gfx12_reads_neighbouring_lanes_in_a_phase(name, conflicts):
    [banks] = isadef.target(name).cpu.all_of(BankModel)
    piece = Piece(16, np.array([1 | 1 << 20], np.uint64), np.arange(32, dtype=np.uint64)[None] << 8)
    assert bank_conflicts(piece, "load", banks)[1] == conflicts


def test_without_records_there_are_still_counts():
    target = isadef.target("rv32imc")
    program = target.assemble("lw a0, 0(a1)")
    [loaded] = program.loaded
    pc, ones = loaded.map_text(Memory(32)).start, np.ones(3, np.uint64)
    collector = Collector(lambda _: target.decode(program.code))
    collector.executed(ones * np.uint64(pc), ones)
    collector.accessed(pc, AccessKind("load", "Memory", 4, 0, False), ones, ones[:, None])
    profile = Profile("a load", "", collector.sites(loaded), loaded.source_lines)
    assert (profile.by_mnemonic, profile.by_unit) == ({"c.lw": 3}, {"other": 3})
    assert re.search(r"3 +100\.0% +12  <source>:1  lw a0, 0\(a1\)$", str(profile))
