// Modifiers: operands that follow the others, by name and in any order. One whose When does not
// hold cannot be written, and keeps its default.

class Modifier<string kind> : Operand<"isadef.runtime.operands.modifiers:" # kind, u32> {
  int Default = 0;        // the code when it is left out
  bit Required = false;
  bit AlwaysPrint = false;
  bit NeverPrint = false;  // for one that overlays operands which already show it
}

// Words that each set bits of the code: glc slc. "no" before one leaves its bits clear.
class Flags<list<Symbol> flags> : Modifier<"Flags"> {
  list<Symbol> Symbols = flags;
  int Forced = 0;  // the bits that must be written
  list<Symbol> NeverSet = [];  // flags that can only be written with "no"
  let Required = !ne(Forced, 0);
}
class Flag<string name> : Flags<[Symbol<name, 1>]>;

// name:value. The code is Base plus the value's code.
class Named<string name, AnyOperand value> : Modifier<"Named"> {
  string Label = name;
  list<string> Aliases = [];
  AnyOperand Value = value;
  int Base = 0;
}

// One of several modifiers, which share a code. A Symbol is a fixed word: row_mirror, mul:2.
class OneOf<list<Symbol> words, list<Modifier> choices = []> : Modifier<"OneOf"> {
  list<Symbol> Symbols = words;
  list<Modifier> Choices = choices;
}

// [1,0,3,2], as a Named's value. Each element has `width` bits, which start at its position.
class NumberList<list<int> positions, int width = 1>
    : Operand<"isadef.runtime.operands.packed:NumberList", u32> {
  list<int> Positions = positions;
  int Bits = width;
  int Longest = ?;         // if set, it may have up to this many elements; missing ones are zero
  bit DropsExtra = false;  // and those without a position may be other than zero
  int Rest = 0;            // the code's other bits
  int Cleared = 0;         // bits that may be written, but are encoded as zero
  bit DecodesCleared = true;  // if not, they need no place
}
