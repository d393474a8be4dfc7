// CDNA's matrix core: its registers, and what its instructions share.
//
// An instruction computes D = A * B + C for one or more independent blocks, where C and D are
// square. The matrices are spread over all 64 lanes, and EXEC has no say.

def MFMA   : Trait;  // dense or sparse
def SMFMAC : Trait;
def SGEMM  : Trait;  // its factors are f32,
def DGEMM  : Trait;  // f64,
def XDL    : Trait;  // or narrower
def AccVgprRead  : Trait;
def AccVgprWrite : Trait;

// How long it runs up to gfx90a and from gfx942 on, in passes of four cycles.
foreach passes = [2, 4, 8, 16] in {
  def Gfx90aPasses # passes : Trait;
  def Gfx940Passes # passes : Trait;
}

//===-- Moves between the two register files --===//

def AccVgpr : RegisterOperand<AGPR_32>;
def AccVgprSources : RegisterClass<Any32, (on GFX6, VGPR_32, HasUnifiedVgprs, VS_32)>;

let Mnemonic = "v_accvgpr_read_b32", AlsoTraits = [VOP3P, AccVgprRead] in
  def V_ACCVGPR_READ_B32_e64 : PackedInstruction<
      (outs VReg_b32:$vdst), (ins AccVgpr:$src0), (ops HasMAI, 0x58, (alias "v_accvgpr_read"))> {
    let Semantics = [{ vdst = src0 }];
  }

let Mnemonic = "v_accvgpr_write_b32", AlsoTraits = [VOP3P, AccVgprWrite] in
  def V_ACCVGPR_WRITE_B32_e64 : PackedInstruction<
      (outs AccVgpr:$vdst), (ins SourceOperand<AccVgprSources, u32, InlineConstants>:$src0),
      (ops HasMAI, 0x59, (alias "v_accvgpr_write"))> {
    let Semantics = [{ vdst = src0 }];
  }

//===-- Encoding --===//

// Bit 9 of a register's code marks an AGPR. C has no such bit: it is in D's file.
class MatrixFormat : Format64 {
  bits<7> opcode;
  bits<10> vdst;
  bits<10> src0;
  bits<10> src1;
  bits<3> cbsz;
  bits<4> abid;
  bits<3> blgp;
  let Inst{7-0} = vdst{7-0};
  let Inst{10-8} = cbsz;
  let Inst{14-11} = abid;
  let Inst{15} = vdst{9};
  let Inst{22-16} = opcode;
  let Inst{31-23} = 0x1a7;
  let Inst{40-32} = src0{8-0};
  let Inst{49-41} = src1{8-0};
  let Inst{59} = src0{9};
  let Inst{60} = src1{9};
  let Inst{63-61} = blgp;
}
class DenseMatrixFormat : MatrixFormat { bits<9> src2; let Inst{58-50} = src2; }
def VOP3P_MAI_GFX908 : DenseMatrixFormat { let Inst{15} = 0; }  // C and D are always in AGPRs
def VOP3P_MAI_GFX90A : DenseMatrixFormat;
def VOP3P_MAI        : FormatSwitch<(on HasMAI, VOP3P_MAI_GFX908, HasUnifiedVgprs, VOP3P_MAI_GFX90A)>;
def VOP3P_MAI_Sparse : MatrixFormat { bits<9> idx;  let Inst{58-50} = idx; }

def Cbsz : Named<"cbsz", Immediate<3>>;
def Abid : Named<"abid", Immediate<4>>;
def Blgp : Named<"blgp", Immediate<3>>;
def MatrixNeg : PerSource<"neg", 3>;

//===-- Elements --===//

// What a factor is made of. `value` is a function from an element to the type in which sums are
// kept. The hardware's rounding of narrow floats' sums is not published: here they are kept in
// f64, and rounded once.
class MatrixElement<ValueType stored, string value, ValueType total, ValueType sum, Trait unit> {
  ValueType Stored = stored;
  string Value = value;
  ValueType Total = total;  // an element of C or D
  ValueType Sum = sum;
  Trait Unit = unit;
}
def MatF64  : MatrixElement<f64, "f64", f64, f64, DGEMM>;
def MatF32  : MatrixElement<f32, "flush", f32, f32, SGEMM>;
def MatXF32 : MatrixElement<u32, "xf32_factor", f32, f64, XDL>;
def MatF16  : MatrixElement<f16, "f16_factor", f32, f64, XDL>;
def MatBF16 : MatrixElement<bf16, "bf16_factor", f32, f64, XDL>;
def MatFP8  : MatrixElement<u8, "fp8_factor", f32, f64, XDL>;
def MatBF8  : MatrixElement<u8, "bf8_factor", f32, f64, XDL>;
def MatI8   : MatrixElement<i8, "i32", i32, i32, XDL>;

def : Functions<[{
  # gfx90a takes 16-bit denormals as zero.
  def f16_factor(x):
    return f64(x) if GFX940 or not GFX90A else f64(without_denormals(x))

  def bf16_factor(x):
    return f64(x) if GFX940 or not GFX90A else normal_bf16(bits(x))

  def xf32_factor(word):
    return f64(as_f32(word & 0xffffe000))

  def fp8_factor(byte):
    return f64(fp8_value(byte))

  def bf8_factor(byte):
    return f64(bf8_value(byte))
}]>;

// `count` elements in each lane, in registers of the family VReg, AReg or AV.
class MatrixRegisters<string family, ValueType element, int count> {
  RegisterClass Class = !cast<RegisterClass>(family # "_" # !mul(element.Bits, count));
}

class MatrixOperand<string family, ValueType element, int count>
    : RegisterOperand<MatrixRegisters<family, element, count>.Class, Vector<element, count>>;

// But on gfx908, C may be one constant for all its elements. Its code does not say which file it is in.
class AddendRegisters<RegisterClass registers, bit accumulators> : RegisterClass<registers.Types,
    (add (recode registers, !if(accumulators, -512, 0)), ScalarSources, SGPR_NULL)>;

class MatrixAddend<string family, ValueType element, int count>
    : RegisterOperand<AddendRegisters<MatrixRegisters<family, element, count>.Class,
                                      !eq(family, "AReg")>,
                      Vector<element, count>> {
  let ConstantSets = InlineConstants;
  let Except = (on GFX908, []<Constants>:$ConstantSets);
}

//===-- Layouts --===//

// Rows are numbered through all the blocks, one block after another.
//
// Lane n holds a run of neighbouring elements of row n of A. If there are fewer rows than lanes,
// the rows start again with their next runs. B's columns are laid out in the same way.
//
// Each lane holds part of one column of D. Its rows are dealt to the lanes four at a time, or for
// f64 one at a time.
def : Functions<[{
  def matrix_row(item, size, is_double):
    if not is_double:
      return (item // 4 * (64 // size) + lane // size) * 4 + item % 4
    if size == 4:
      return (lane & 12) + lane // 16
    return item * 4 + lane // 16

  def matrix_column(row, size):
    return row // size * size + lane % size
}]>;

// In each run of 2**cbsz blocks of A, number abid stands for all. blgp moves B between lanes.
def : Functions<[{
  def broadcast_lane(size, cbsz, abid):
    block = (lane // size >> cbsz << cbsz) + abid
    return lane if cbsz == 0 else block * size + lane % size

  def permuted_lane(blgp):
    if blgp >= 4:
      return lane % 16 + (blgp - 4) * 16
    if blgp == 3:
      return (lane + 16) % 64
    return lane if blgp == 0 else lane % 32 + (blgp - 1) * 32
}]>;
