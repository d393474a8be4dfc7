// What LLVM's machine IR adds to a description. docs/guide/mir.md explains the patterns.

def Terminator : Trait;      // it stands at the end of a block, as branches do anyway
def Meta : Trait;            // it becomes no code
def Generic : Trait;         // its registers have types, and instruction selection replaces it
def MovesConstant : Trait;   // given a number, its result is that number
def CopiesValue : Trait;     // its result is its source, in whatever registers they are
def Provisional : Trait;     // until registers are allocated, llc uses it where it cannot be encoded
def FusesCondition : Trait;  // it is best right after what writes its lane mask
def EarlyClobber : Trait;    // its result shares no register with a source
def ReadsPc : Trait;         // the symbols after it in its bundle are relative to its address
def SplitsLanes : Trait;     // it may send some lanes one way, and the rest another

//===-- Registers --===//

// Where values can live. A value takes the first of the classes that is wide enough, and narrows
// to a later one where an operand asks for it.
class RegisterBank<string name, list<string> classes> : Declared<"isadef.mir.records:Bank"> {
  string Label = name;
  list<string> Classes = classes;
  bit IsMask = false;  // its values are booleans, with a bit for each lane
}

// A description that has MIR has one of these.
class MirDialect : Declared<"isadef.mir.records:Conventions"> {
  string DefaultProcessor = "";
  list<string> TripleProcessors = [];    // "a b": the triple a1.20-... names the processor b120
  list<RegisterBank> Banks = [];
  string SubRegister = "sub";            // %0.sub1_sub2 is the second and third cell of %0
  list<string> NumberedSubRegisters = [];  // the indices that MIR may give as 1, 2 and so on
  string AlignedSuffix = "_align2";      // after a class's name: its members with even numbers
  string LaneBoolClass = "";             // a class without registers, of one boolean in each lane
  list<string> OtherClasses = [];        // "name class": another name for a class
  list<string> OtherRegisters = [];      // "name register", or "name" if it has no storage
  list<string> NarrowedRegisters = [];   // "a b": an implicit $a means $b
  // Opcodes that have no record, and requests that only patterns answer. While it is unset, the
  // names in this description's forms, relations and patterns are not checked.
  list<string> OtherOpcodes = ?;
  list<RegisterClass> Reserved = [];     // always defined, whatever the live-ins say
  list<int> PointerBits = [];            // by address space; later ones have the first's size
  list<string> Words = [];               // "word text": what {word} stands for in patterns
  // "operand bit": bit n of that operand is this bit of the modifiers of source n.
  list<string> GatheredModifiers = [];
}

//===-- Opcodes --===//

// How MIR's view of some opcodes differs from their records. * and ? match in a name.
class MirForm<list<string> opcodes> : Declared<"isadef.mir.records:Form"> {
  list<string> Opcodes = opcodes;
  list<string> But = [];     // names that it is not about after all
  string Operands = "";      // "a, b = c, d", where a name that the record lacks is ignored
  string Omitted = "";       // operands that MIR does not have
  list<string> Classes = []; // "operand class", or "operand" if it is not checked
  string Implicit = ?;       // as MIR writes them
  list<string> Traits = [];  // more of them
  string Without = "";       // they are the opcodes whose names lack this piece,
  string Instead = "";       // and have this one in its place
  string Means = "";         // or they are this opcode
  string Twin = "";          // a processor has them if it has the opcode with this suffix
  bit Opaque = false;        // their operands are not described,
  string Registers = "";     // but hazards know their registers as "a = b..., c"; b... is a run
}

// Pairs of opcodes, each "A B", in which * stands for the same text on both sides.
class Relation<list<string> pairs> : Declared<"isadef.mir.records:Relation"> {
  list<string> Pairs = pairs;
}

//===-- Patterns --===//

// Instructions, and what may replace them, in MIR's syntax. Each row makes one pattern of it: the
// row's words stand for {0}, {1} and so on.
class Pattern<code match, code result, list<string> rows = []>
    : Declared<"isadef.mir.records:Pattern"> {
  code Match = match;
  code Result = result;
  list<string> Rows = rows;
}
class PatternOn<Predicate when, code match, code result, list<string> rows = []>
    : Pattern<match, result, rows> {
  let When = when;
}

// The first that matches, and whose opcodes the processor has, is taken.
class Patterns<list<Pattern> patterns> : Declared<"isadef.mir.records:Patterns"> {
  list<Pattern> Members = patterns;
}
