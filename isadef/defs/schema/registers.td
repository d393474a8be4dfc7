// Registers, and sets of them.

// Storage: Count cells of Bits each, for the whole machine or for each of its lanes.
class RegisterFile<int width, int count> : Declared<"isadef.runtime.registers:RegisterFile"> {
  int Bits = width;
  int Count = count;
  bit PerLane = false;
}

class AnyRegister;

// A register with a name of its own. Code is what an operand field holds for it.
class Register<string name, RegisterFile file, int index>
    : AnyRegister, Declared<"isadef.runtime.registers:NamedRegister"> {
  string Spelling = name;
  list<string> Aliases = [];
  RegisterFile File = file;
  int Index = index;
  int Code = index;
  list<Register> SubRegs = [];  // lowest first, in neighbouring cells
  int Cells = 1;                // how many it spans, if it has no SubRegs
  code Value = "";              // if set, it reads as this expression and ignores writes
  int Reset = 0;                // its value before a program starts
  bit Steady = false;           // it rarely changes, so code is translated for each of its values
  bit Internal = false;         // no operand names it, so in source its name is free for symbols
  string MirName = "";          // if not the record's name in lower case
}

class WideRegister<string name, list<Register> parts>
    : Register<name, !head(parts).File, !head(parts).Index> {
  let SubRegs = parts;
  let Code = !head(parts).Code;
}

// A register without storage. It takes the width of the operand that names it.
class ComputedRegister<string name, int fieldCode, code value> : Register<name, ?, 0> {
  let Code = fieldCode;
  let Value = value;
}

class RegisterSwitch<dag cases> : AnyRegister, Switch<cases>;

// Numbered registers: s0, s1, and tuples such as s[4:7].
class RegisterRange<string prefix, RegisterFile file, int count>
    : Declared<"isadef.runtime.registers:RegisterRange"> {
  string Prefix = prefix;
  list<string> Aliases = [];  // other prefixes
  RegisterFile File = file;
  int Count = count;
  int Index = 0;  // the first one's cell
  int Code = 0;   // and its code
  string MirName = "";
}

// Some of a register's bits, written as a suffix: v1.h.
class RegisterPart<string suffix, int offset, int width>
    : Declared<"isadef.runtime.registers:RegisterPart"> {
  string Suffix = suffix;
  int Offset = offset;
  int Bits = width;
}

// Set operations, over registers, ranges, classes and each other.
def add;     // (add a, b, ...): the union
def sub;     // (sub a, b, ...): a without the others
def and;     // (and a, b, ...): what all have
def tuples;  // (tuples range, n) or (tuples range, n, stride): every run of n registers
def slice;   // (slice a, first, last): those whose numbers lie within first..last
def part;    // (part a, RegisterPart): that part of each
def recode;  // (recode a, n): the same registers, with n added to their codes

class RegisterClass<list<ValueType> types, dag members>
    : Declared<"isadef.runtime.register_sets:RegisterClass"> {
  list<ValueType> Types = types;
  dag Members = members;
}
