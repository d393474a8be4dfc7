// Loads and stores that convert between registers and a pixel format. A MUBUF instruction takes the
// format from the resource, and an MTBUF instruction (tbuffer_...) has its own.

//===-- Formats of data --===//

defvar FixedPoint = ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT"];

// Before gfx10, the code is a layout in its low four bits and a kind of number above them.
def SplitBufferFormat : Modifier<"Modifier"> {
  let Kind = "isadef.targets.amdgpu.syntax.buffer_formats:SplitFormat";
  let Default = 1;
  list<string> Layouts = [
    "INVALID", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2", "2_10_10_10",
    "8_8_8_8", "32_32", "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15"];
  list<string> Numbers = !listconcat(FixedPoint, ["SNORM_OGL", "FLOAT"]);
  let Except = (on GFX8, !listconcat(FixedPoint, ["RESERVED_6", "FLOAT"]):$Numbers);
}

// From gfx10 on, the pairs that exist are numbered in a row.
class FormatsOf<string layout, list<string> numbers> {
  list<string> Names = !foreach(number, numbers, layout # "_" # number);
}

defvar AnyNumber = !listconcat(FixedPoint, ["FLOAT"]);
defvar Unscaled = ["UINT", "SINT", "FLOAT"];

class UnifiedFormats<list<string> elevenBits, list<string> tenBits> : Modifier<"Modifier"> {
  let Kind = "isadef.targets.amdgpu.syntax.buffer_formats:UnifiedFormat";
  let Default = 1;
  Modifier Split = SplitBufferFormat;
  list<string> Names = !listconcat(
      ["INVALID"],
      FormatsOf<"8", FixedPoint>.Names,
      FormatsOf<"16", AnyNumber>.Names,
      FormatsOf<"8_8", FixedPoint>.Names,
      FormatsOf<"32", Unscaled>.Names,
      FormatsOf<"16_16", AnyNumber>.Names,
      FormatsOf<"10_11_11", elevenBits>.Names,
      FormatsOf<"11_11_10", elevenBits>.Names,
      FormatsOf<"10_10_10_2", tenBits>.Names,
      FormatsOf<"2_10_10_10", FixedPoint>.Names,
      FormatsOf<"8_8_8_8", FixedPoint>.Names,
      FormatsOf<"32_32", Unscaled>.Names,
      FormatsOf<"16_16_16_16", AnyNumber>.Names,
      FormatsOf<"32_32_32", Unscaled>.Names,
      FormatsOf<"32_32_32_32", Unscaled>.Names);
}
def BufferFormatGFX10 : UnifiedFormats<AnyNumber, FixedPoint>;
def BufferFormatGFX11 : UnifiedFormats<["FLOAT"], ["UNORM", "SNORM", "UINT", "SINT"]>;

def BufferFormat : OperandSwitch<
    (on GFX6, SplitBufferFormat, GFX10, BufferFormatGFX10, GFX11, BufferFormatGFX11)>;

//===-- Instructions --===//

let OutOfScope = "typed buffer" in {

multiclass ResourceTyped<BufferShape shape, dag opcodes, string later, string variant = ""> {
  foreach mode = BufferModesOf<opcodes>.Modes in
    def BUFFER_ # NAME # variant # mode.Suffix : BufferInstruction<
        mode, shape, "BUFFER_" # NAME, opcodes, !if(!empty(later), "", "buffer_" # later)>;
}

multiclass SelfTyped<BufferShape shape, dag opcodes, string later> {
  foreach mode = BufferModesOf<opcodes>.Modes in
    def TBUFFER_ # NAME # mode.Suffix : BufferInstruction<
        mode, shape, "TBUFFER_" # NAME, opcodes, !if(!empty(later), "", "tbuffer_" # later)> {
      let Format = MtbufFormat;
      let Ins = !con(shape.BeforeAddress, mode.Ins, (ins BufferFormat:$format), shape.AfterAddress);
      let Syntax = "$vdata, " # mode.Text # " $format" # mode.Words;
      let Traits = [VMEM, MTBUF];
    }
}

}

// `opcode` is the load's. The store is four further on.
multiclass Typed32<int count, int opcode> {
  defvar data = DataOf<u32, count>.Class;
  defvar load = (ops GFX6, opcode);
  defvar store = (ops GFX6, !add(opcode, 4));
  defm LOAD_FORMAT_ # NAME : ResourceTyped<BufferLoadInto<data, false, false>, load, "">,
                             SelfTyped<BufferLoadInto<data, false, false>, load, "">;
  defm LOAD_FORMAT_ # NAME : ResourceTyped<
      BufferLoadInto<DataOf<u32, !add(count, 1)>.Class, false, true>, load, "", "_TFE">;
  defm STORE_FORMAT_ # NAME : ResourceTyped<BufferStoreFrom<data>, store, "">,
                              SelfTyped<BufferStoreFrom<data>, store, "">;
}

// gfx8 gives each 16-bit component a register, and later processors put two in one.
class Components16<int count, int extra = 0> : OperandSwitch<
    (on GFX6, DataOf<u32, !add(count, extra)>.Class,
        GFX9, DataOf<u32, !add(!div(!add(count, 1), 2), extra)>.Class)>;

class Opcodes16<int opcode> {
  dag Mubuf = (ops GFX8, opcode, GFX10, !add(opcode, 0x78), GFX11, opcode);
}

multiclass Typed16<int count, int opcode> {
  defvar loaded = BufferLoadInto<Components16<count>, false, false>;
  defvar stored = BufferStoreFrom<Components16<count>>;
  defvar store = !add(opcode, 4);
  defvar loadName = "load_d16_format_" # !tolower(NAME);
  defvar storeName = "store_d16_format_" # !tolower(NAME);
  defm LOAD_FORMAT_D16_ # NAME : ResourceTyped<loaded, Opcodes16<opcode>.Mubuf, loadName>,
                                 SelfTyped<loaded, (ops GFX8, opcode), loadName>;
  defm LOAD_FORMAT_D16_ # NAME : ResourceTyped<BufferLoadInto<Components16<count, 1>, false, true>,
                                               Opcodes16<opcode>.Mubuf, loadName, "_TFE">;
  defm STORE_FORMAT_D16_ # NAME : ResourceTyped<stored, Opcodes16<store>.Mubuf, storeName>,
                                  SelfTyped<stored, (ops GFX8, store), storeName>;
}

defm X    : Typed32<1, 0x00>, Typed16<1, 0x08>;
defm XY   : Typed32<2, 0x01>, Typed16<2, 0x09>;
defm XYZ  : Typed32<3, 0x02>, Typed16<3, 0x0a>;
defm XYZW : Typed32<4, 0x03>, Typed16<4, 0x0b>;

defm LOAD_FORMAT_X : ResourceTyped<BufferLoadToLds<Words<1>>, (ops GFX6, 0x00), "", "_LDS">;

foreach status = [0, 1] in
  defm LOAD_FORMAT_D16_HI_X : ResourceTyped<
      BufferLoadInto<DataOf<u32, !add(1, status)>.Class, false, status>, (ops GFX9, 0x26),
      "load_d16_hi_format_x", !if(status, "_TFE", "")>;
defm STORE_FORMAT_D16_HI_X
    : ResourceTyped<BufferStoreFrom<Data_u32x1>, (ops GFX9, 0x27), "store_d16_hi_format_x">;
