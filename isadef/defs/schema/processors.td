// Processors, their features, and how anything else comes to depend on them.

class Predicate;
class AllOf<list<Predicate> operands> : Predicate { list<Predicate> Operands = operands; }
class AnyOf<list<Predicate> operands> : Predicate { list<Predicate> Operands = operands; }
class Not<Predicate operand> : Predicate { Predicate Operand = operand; }
class Between<Predicate first, Predicate end> : AllOf<[first, Not<end>]>;
def Always : AllOf<[]>;
def Never : AnyOf<[]>;

// A generation is a feature that implies its parent.
class Feature<list<Feature> implies = []> : Predicate {
  list<Feature> Implies = implies;
  string Flag = "";          // "+Flag" turns it on, and "-Flag" off
  string OppositeFlag = "";  // "+OppositeFlag" turns it off
  // If false, it has only the opcodes whose numbers are given for it, or for what implies it.
  bit InheritsEncodings = true;
}

class Processor<string name, list<Feature> features = []> {
  string Name = name;
  list<string> Aliases = [];
  list<Feature> Features = features;
  list<Feature> Switchable = [];  // what a user may turn on or off
  int ElfFlags = 0;               // the part of e_flags that names it
}

// Something that exists only on some processors.
class Conditional {
  Predicate When = Always;
}

// (on GFX6, a, GFX9, b) is the value after the last predicate that holds.
def on;

// A record that reaches the generated package as data. Kind is the Python class that gives it
// behaviour, which receives the fields that it annotates.
class Declared<string kind> : Conditional {
  string Kind = kind;
  dag Except = (on);  // (on GFX11, 125:$Code): a field's value on some processors
}

// Stands for one record or another, by processor.
class Switch<dag cases> {
  dag Cases = cases;
}
