// What happens to operands on their way into and out of a vector instruction's body.

//===-- Register indexing --===//

// After s_set_gpr_idx_on, M0 holds an offset, and in bits 12 to 15 whether it applies to each of the
// three sources and to the result. `second` and `third` are the bits that src1 and src2 go by.
def AnyVGPRs : RegisterClass<Any32, (add VGPR, VReg_64, VReg_128)>;
def RegisterIndexing : Functions<[{
  def apply_index(operand, is_wanted):
    if is_wanted and operand in AnyVGPRs: operand.shift = M0[7:0]

  def apply_indexes(second, third):
    if defined(src0): apply_index(src0, M0[12])
    if defined(src1): apply_index(src1, M0[second])
    if defined(src2): apply_index(src2, M0[third])
    if defined(vdst): apply_index(vdst, M0[15])
    if defined(vdst_in): apply_index(vdst_in, M0[15])
}]>;
class Indexing<int second, int third = 14>
    : Stage<"if MODE[27]: apply_indexes(" # second # ", " # third # ")"> {
  let When = Between<GFX8, GFX10>;
}
def IndexRegisters : Indexing<13>;
def IndexAccumulator : Indexing<13, 15>;
def IndexAddend : Indexing<14>;
def RefuseIndexing : Stage<[{
  if MODE[27]: fail("register indexing (s_set_gpr_idx_on) is not modelled for this instruction")
}]> { let When = Between<GFX8, GFX10>; }

//===-- Floats --===//

def FloatStages : Functions<[{
  def flushed_source(x, raw):
    if is_float(x):
      if not keeps_denormal_inputs(x):
        return raw & like(raw, sign_bit(x)) if is_tiny(x) else raw
    return raw
}]>;

defvar FlushingSources = [{
  if not (MODE[4] and MODE[6]):
    src0.raw = flushed_source(src0, src0.raw)
    if defined(src1): src1.raw = flushed_source(src1, src1.raw)
    if defined(src2): src2.raw = flushed_source(src2, src2.raw)
}];
defvar FlushingResult = "if not keeps_denormal_results(vdst): vdst = without_denormals(vdst)";

def FlushSources : Stage<FlushingSources>;
def FlushResult : Stage<FlushingResult>;
let When = GFX9 in {
  def FlushSourcesFromGFX9 : Stage<FlushingSources>;
  def FlushResultFromGFX9 : Stage<FlushingResult>;
}

// Before gfx12, the hardware ignores omod in IEEE mode and where denormals are kept. Adding zero loses -0.
def ScaleResult : Stage<[{
  if GFX12 or not MODE[9] and not keeps_denormal_results(vdst):
    vdst = without_denormals(float_ldexp(vdst, -1 if omod == 3 else i32(omod))) + 0
}]> { let OnlyWith = ["omod"]; }

def RefuseScaling : Stage<[{ fail("omod on a packed result is not modelled") }]> {
  let OnlyWith = ["omod"];
}

def ClampResult : Stage<"vdst = clamp_float(vdst)"> { let OnlyWith = ["clamp"]; }

//===-- Integers --===//

def Saturation : Functions<[{
  def saturate(result, exact):
    if is_signed(result): limit = i64(1) << width(result) - 1
    else: limit = i64(1) << width(result)
    return like(result, max(min(exact, limit - 1), -limit if is_signed(result) else 0))
}]>;

// With clamp, the result is the nearest that fits to this i64.
class Saturate<string exact> : Stage<"vdst = saturate(vdst, " # exact # ")"> {
  let OnlyWith = ["clamp"];
}

//===-- 16-bit operands --===//

def ClampOnGFX10 : Flag<"clamp"> { let When = Before<GFX11>; }

class KeepHighHalfFrom<Predicate generation> : Stage<"vdst.raw |= vdst.old & 0xffff0000"> {
  let When = generation;
}
def KeepHighHalf : KeepHighHalfFrom<GFX10>;
def KeepHighHalfOfAccumulator : KeepHighHalfFrom<GFX9>;

// Where a half is a register, op_sel only repeats which one it is.
def SelectSourceHalves : Stage<[{
  if width(src0) == 16:
    if op_sel[0] and src0 not in VGPR_16: src0.raw >>= 16
  if defined(src1):
    if width(src1) == 16:
      if op_sel[1] and src1 not in VGPR_16: src1.raw >>= 16
  if defined(src2):
    if width(src2) == 16:
      if op_sel[2] and src2 not in VGPR_16: src2.raw >>= 16
}]> { let OnlyWith = ["op_sel"]; }

def SelectResultHalf : Stage<[{
  if op_sel[3]: vdst.raw = vdst.raw << 16 | vdst.old & 0xffff
  else: vdst.raw |= vdst.old & 0xffff0000
}]>;

class HalfSelects<list<int> positions> : NumberList<positions> { let Longest = 4; }
def OpSel1 : Named<"op_sel", HalfSelects<[0, 3]>>;
def OpSel2 : Named<"op_sel", HalfSelects<[0, 1, 3]>>;
def OpSel2OnGFX10 : Named<"op_sel", HalfSelects<[0, 1, 3]>> { let When = Before<GFX11>; }
def SilentOpSel2 : Named<"op_sel", HalfSelects<[0, 1, 3]>> { let NeverPrint = true; }
def OpSel3 : Named<"op_sel", HalfSelects<[0, 1, 2, 3]>>;
// The accumulator is the result, so its element only repeats the last one.
def AccumulatorSelects : HalfSelects<[0, 1, 2, 3]> { let Cleared = 4; }
def AccumulatorOpSel : Named<"op_sel", AccumulatorSelects>;
def OpSelWithoutResult : Named<"op_sel", HalfSelects<[0, 1]>>;

//===-- SDWA: a byte or a word of each operand --===//

class NumberFrom<int first, int last> : Immediate<3> { let Min = first; let Max = last; }
class NamesOrNumbers<list<string> names, int first = 0> : Names<!listconcat(!listsplat("", first), names)> {
  let Otherwise = NumberFrom<first, !add(first, !sub(!size(names), 1))>;
}
def SubDword : NamesOrNumbers<["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"]>;
let AlwaysPrint = true in {
  let Default = 6 in {
    def DstSel : Named<"dst_sel", SubDword>;
    def Src0Sel : Named<"src0_sel", SubDword>;
    def Src1Sel : Named<"src1_sel", SubDword>;
    def WholeDstSel : Named<"dst_sel", NamesOrNumbers<["DWORD"], 6>>;
  }
  let Default = 2 in
    def DstUnused : Named<"dst_unused", NamesOrNumbers<["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"]>>;
}
def SdwaOMod : OutputScale { let When = GFX9; }
def SdwaCompareClamp : Flag<"clamp"> { let When = Before<GFX9>; }

def SubDwords : Functions<[{
  def sub_dword_place(select):  # its offset and its width
    if select < 4: return select * 8, u32(8)
    else: return select % 2 * 16, u32(16)

  def sub_dword(whole, select, is_extended):
    if select == 6: return whole
    offset, size = sub_dword_place(select)
    top = whole << 32 - offset - size
    return u32(as_i32(top) >> 32 - size) if is_extended else top >> 32 - size
}]>;

def SelectSubDwords : Stage<[{
  src0.raw = sub_dword(src0.raw, src0_sel, has(src0, "sext"))
  if defined(src1): src1.raw = sub_dword(src1.raw, src1_sel, has(src1, "sext"))
}]>;

def PlaceSubDword : Stage<[{
  offset, size = sub_dword_place(dst_sel)
  placed = sub_dword(vdst.raw, dst_sel & 4, dst_unused == 1) << offset
  if dst_unused == 2: placed |= vdst.old & ~((u32(1) << size) - 1 << offset)
  vdst.raw = placed
}]> { let OnlyWith = ["dst_sel"]; }
