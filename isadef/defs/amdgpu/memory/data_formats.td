// The data formats of typed buffers: their names, and how a component converts to a register.

//===-- Names --===//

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

class PlaceOf<string name, list<string> names> {
  int At = !head(!filter(at, !range(names), !eq(names[at], name)));
}

// From gfx10 on, the pairs that exist are numbered in a row.
class FormatsOf<string layout, list<string> numbers> {
  list<string> Names = !foreach(number, numbers, layout # "_" # number);
  list<int> SplitCodes = !foreach(number, numbers, !or(
      PlaceOf<layout, SplitBufferFormat.Layouts>.At,
      !shl(PlaceOf<number, SplitBufferFormat.Numbers>.At, 4)));
}

defvar AnyNumber = !listconcat(FixedPoint, ["FLOAT"]);
defvar Unscaled = ["UINT", "SINT", "FLOAT"];

class UnifiedRows<list<string> elevenBits, list<string> tenBits> {
  list<FormatsOf> Rows = [
      FormatsOf<"8", FixedPoint>,
      FormatsOf<"16", AnyNumber>,
      FormatsOf<"8_8", FixedPoint>,
      FormatsOf<"32", Unscaled>,
      FormatsOf<"16_16", AnyNumber>,
      FormatsOf<"10_11_11", elevenBits>,
      FormatsOf<"11_11_10", elevenBits>,
      FormatsOf<"10_10_10_2", tenBits>,
      FormatsOf<"2_10_10_10", FixedPoint>,
      FormatsOf<"8_8_8_8", FixedPoint>,
      FormatsOf<"32_32", Unscaled>,
      FormatsOf<"16_16_16_16", AnyNumber>,
      FormatsOf<"32_32_32", Unscaled>,
      FormatsOf<"32_32_32_32", Unscaled>];
  list<int> SplitCodes = !listconcat([0], !listflatten(!foreach(row, Rows, row.SplitCodes)));
}
def UnifiedRowsGFX10 : UnifiedRows<AnyNumber, FixedPoint>;
def UnifiedRowsGFX11 : UnifiedRows<["FLOAT"], ["UNORM", "SNORM", "UINT", "SINT"]>;

class UnifiedFormats<list<string> elevenBits, list<string> tenBits> : Modifier<"Modifier"> {
  defvar rows = UnifiedRows<elevenBits, tenBits>.Rows;
  let Kind = "isadef.targets.amdgpu.syntax.buffer_formats:UnifiedFormat";
  let Default = 1;
  Modifier Split = SplitBufferFormat;
  list<string> Names = !listconcat(["INVALID"], !listflatten(!foreach(row, rows, row.Names)));
}
def BufferFormatGFX10 : UnifiedFormats<AnyNumber, FixedPoint>;
def BufferFormatGFX11 : UnifiedFormats<["FLOAT"], ["UNORM", "SNORM", "UINT", "SINT"]>;

def BufferFormat : OperandSwitch<
    (on GFX6, SplitBufferFormat, GFX10, BufferFormatGFX10, GFX11, BufferFormatGFX11)>;

//===-- Layouts --===//

// A `code` is a format as processors before gfx10 number it.
def UnifiedFormatCodes : Functions<[{
  def format_entry(table, number):
    if number >= len(table): fail("the buffer's format is one that only images have")
    return u32(table[min(number, len(table) - 1)])

  def split_format(number):
    if GFX11: return format_entry(gfx11_codes, number)
    if GFX10: return format_entry(gfx10_codes, number)
    return number
}]> {
  let Parameters = (with UnifiedRowsGFX10.SplitCodes:$gfx10_codes, UnifiedRowsGFX11.SplitCodes:$gfx11_codes);
}

def DataLayouts : Functions<[{
  def resource_format(resource):
    word = steady(resource[3])
    if GFX10: return split_format(word[17:12] if GFX11 else word[18:12])
    return word[14:12] << 4 | word[18:15]

  # Of x, y, z and w, which lie in that order from the lowest bit. A layout's name starts at the top.
  def component_widths(code):
    packed = u32([0, 0x08, 0x10, 0x0808, 0x20, 0x1010, 0x0a0b0b, 0x0b0b0a, 0x0a0a0a02, 0x020a0a0a,
                  0x08080808, 0x2020, 0x10101010, 0x202020, 0x20202020, 0][code[3:0]])
    return [packed >> 8 * n & 0xff for n in range(4)]

  def component_starts(widths):
    return [u32(0), widths[0], widths[0] + widths[1], widths[0] + widths[1] + widths[2]]

  def element_bytes(widths):
    return (widths[0] + widths[1] + widths[2] + widths[3]) // 8

  def low_ones(count):
    return u32((u64(1) << count) - 1)
}]>;

//===-- Numbers --===//

// `kind` is 0 to 7: UNORM, SNORM, USCALED, SSCALED, UINT, SINT, SNORM_OGL, FLOAT.
def DataConversions : Functions<[{
  def is_integer_kind(kind):
    return kind in (4, 5)

  # Floats of 10 and 11 bits are an f16 without its sign and its last bits.
  def short_float_shift(size):
    return u32(0) if size == 16 else 15 - size

  def unpack_component(field, size, kind):
    signed, ones = as_i32(field << 32 - size) >> 32 - size, low_ones(size)
    if is_integer_kind(kind): return field if kind == 4 else bits(signed)
    if kind == 7:
      return field if size == 32 else bits(f32(as_f16(u16(field << short_float_shift(size)))))
    if kind == 0: number = f64(field) / f64(ones)
    elif kind == 1: number = max(f64(signed) / f64(ones >> 1), -1.0)
    elif kind == 6: number = (2.0 * f64(signed) + 1.0) / f64(ones)
    else: number = f64(field) if kind == 2 else f64(signed)
    return bits(f32(number))

  # A number that the component cannot hold becomes the nearest that it can.
  def pack_component(register, size, kind):
    x, ones = as_f32(register), low_ones(size)
    if kind == 7:
      half = u32(bits(half_toward_zero(x)))
      if size == 32: return register
      if size == 16: return half
      if is_nan(x): return ones
      return u32(0) if is_negative(x) else half >> short_float_shift(size)
    if kind == 0: number = i64(rint(f64(x) * f64(ones)))
    elif kind == 1: number = i64(rint((-1.0 if x < -1.0 else f64(x)) * f64(ones >> 1)))
    elif kind == 6: number = i64(rint((f64(x) * f64(ones) - 1.0) / 2.0))
    elif is_integer_kind(kind): number = i64(register) if kind == 4 else i64(as_i32(register))
    else: number = i64(x)
    if kind in (0, 2, 4): return u32(min(max(number, 0), i64(ones)))
    return u32(min(max(number, ~i64(ones >> 1)), i64(ones >> 1))) & ones

  def to_d16(register, kind):
    if is_integer_kind(kind): return register & 0xffff
    return u32(bits(half_toward_zero(as_f32(register))))

  def from_d16(half, kind):
    if is_integer_kind(kind): return half if kind == 4 else bits(sign_extend(half, 16))
    return bits(f32(as_f16(u16(half))))
}]>;
