// The types of operands.

// Bits is the width of one element. Category is "unsigned", "signed", "float", "bfloat", or
// "mask": a register with a bit for each lane, which a body sees as its own lane's bool.
class ValueType<string category, int width, int elements = 1>
    : Declared<"isadef.runtime.values:ValueType"> {
  string Category = category;
  int Bits = width;
  int Elements = elements;
  bit Indexed = false;  // it is a vector, even with one element
}

foreach width = [8, 16, 32, 64] in {
  def u # width : ValueType<"unsigned", width>;
  def i # width : ValueType<"signed", width>;
}
foreach width = [16, 32, 64] in
  def f # width : ValueType<"float", width>;
def bf16 : ValueType<"bfloat", 16>;
def lane_mask : ValueType<"mask", 1>;

// Several elements, lowest first, which a body indexes: Vector<f16, 2>, Vector<u32, 4>.
class Vector<ValueType element, int count> : ValueType<element.Category, element.Bits, count> {
  let Indexed = true;
}
