// Formats, encodings and instructions.

// (ops GFX6, 0x13, GFX8, 0x0e, GFX10, "new_name", GFX11, dropped): what follows a predicate holds
// where the predicate does, until a later one restates it. A number is the opcode, and a string
// the mnemonic. (ops 5) holds everywhere.
def ops;
def dropped;
def plus;     // (plus 1): adds to the number, where there is one
def renamed;  // (renamed "new"): the old mnemonic is still read
def alias;    // (alias "other", ...): more mnemonics that are read, until it is next renamed

// The opcode `step` places on from another, on every processor.
class Next<dag opcodes, int step = 1> { dag Ops = !con(opcodes, (ops Always, (plus step))); }

def fixed;    // (fixed 1:$offen, (on GFX9, 0x7f, GFX10, 0x7d):$saddr)
def sizes;    // (sizes "popcount(dmask)":$vdata): how many registers an operand has
def outs;
def ins;

class AnyFormat;

// A layout of bits. It declares `field bits<n> Inst`, and gives each bit a constant or a bit of
// another field. A field holds the code of the operand with its name; `opcode` holds the number
// from Opcodes; any other holds what the encoding's Fixed gives it, or zero.
class Format : AnyFormat {
  dag Defaults = (fixed);      // values for fields that no operand or Fixed fills
  list<string> Ignored = [];   // fields that may hold stray bits when nothing fills them
  list<int> Inverted = [];     // bits of Inst that hold the opposite of their field's bit
  // A format may also declare `field bits<n> Overlay`, and Overlay2: a second operand for some
  // bits. Both operands read such a bit, and they must agree on it.
  list<int> OverlayInverted = [];
  int OpcodeBase = 0;          // added to the number from Opcodes
}
class Format8 : Format { field bits<8> Inst; }
class Format16 : Format { field bits<16> Inst; }
class Format24 : Format { field bits<24> Inst; }
class Format32 : Format { field bits<32> Inst; }
class Format64 : Format { field bits<64> Inst; }
class Format96 : Format { field bits<96> Inst; }

class FormatSwitch<dag cases> : AnyFormat, Switch<cases>;

class Encoding<AnyFormat format, dag opcodes = (ops 0)> : Conditional {
  AnyFormat Format = format;
  dag Opcodes = opcodes;
  dag Fixed = (fixed);
  string Mnemonic = ?;
  string Suffix = "";            // printed after the mnemonic, and optional in source
  bit PrintSuffix = true;
  string Syntax = ?;             // "$rd, ${offset}($base)"; other words stand for themselves
  dag OperandClasses = (ins);    // classes that differ from the instruction's, in this encoding
  dag Sizes = (sizes);
  int Rank = 0;                  // of those that fit a line, the lowest rank, then size, is taken
  int Priority = 0;              // where encodings overlap on purpose, the highest is decoded
  bit AssembleOnly = false;      // another way to write bits that decode as something else
}

// Something that engines and rules may ask of an instruction.
class Trait;
def Branch : Trait;           // it may go to its BranchTarget, or to an address in a register
def NoFallThrough : Trait;    // the next instruction does not follow it
def Calls : Trait;
def Returns : Trait;
def Halts : Trait;
def MayLoad : Trait;
def MayStore : Trait;
def HasSideEffects : Trait;
def Commutable : Trait;

// An opcode: the same for assembly, bytes and MIR on every processor. It is its own first
// encoding; with no Format it is a pseudo.
class Instruction<dag results = (outs), dag sources = (ins)> : Encoding<?> {
  string OpcodeName = "";  // if not the record's name, which something else may have taken
  dag Outs = results;
  dag Ins = sources;
  string Ties = "";  // "$src2 = $vdst, ...": an input that is the same register as an output
  list<Encoding> AlsoEncoded = [];  // these take an unset Mnemonic or Syntax from the instruction

  // TableGen cannot append to a list, so each of these has a second field to add to it.
  list<AnyRegister> Uses = [];
  list<AnyRegister> AlsoUses = [];
  list<AnyRegister> Defs = [];
  list<AnyRegister> AlsoDefs = [];
  list<Trait> Traits = [];
  list<Trait> AlsoTraits = [];
  list<Constraint> Constraints = [];
  list<Constraint> AlsoConstraints = [];

  code Semantics = "";
  dag Parameters = (with);
  list<AnyRegister> Ambient = [];  // what its body and stages may read without it being in Uses
  list<Stage> Before = [];
  list<Stage> After = [];
  bit Masked = false;       // it leaves the lanes that are off in the LaneMask alone
  string OutOfScope = "";   // why it has no Semantics, if that is by design: "image"
  string Doc = "";
}
