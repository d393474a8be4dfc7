// What the assembler reads as something else: pseudo-instructions, shorter forms, specifiers.
//
// A pattern is a line with $names for its operands. In the lines that replace it, $name is that
// operand's text, and ${...} is the value of an expression. Expressions are the assembler's, over
// the names. They may use specifiers, and these functions: sign_extend(x, bits), fits(x, bits) if
// signed, ashr(x, n), clz(x), ctz(x), code(register), and known(x), which is 0 for what rests on a
// label.

class Rewrite<string kind, string written, list<string> lines, string holds>
    : Declared<"isadef.runtime.rewrites:" # kind> {
  string Written = written;
  list<string> Lines = lines;
  string Holds = holds;  // if not empty, it applies only where this is not 0
}

// Where no instruction fits a line, the first of these whose lines assemble is taken. Such a line
// may be another pseudo-instruction, if no instruction has its mnemonic.
class Pseudo<string written, list<string> lines, string holds = "">
    : Rewrite<"Pseudo", written, lines, holds> {
  bit Exact = false;    // no Shorter applies to its lines
  bit IfFewer = false;  // it replaces an earlier choice that comes to more instructions
}
class Alias<string written, string line, string holds = ""> : Pseudo<written, [line], holds>;

// An instruction that prints as `written` becomes `line`, if that assembles. A name that occurs
// twice stands for the same operand.
class Shorter<string written, string line, string holds = "">
    : Rewrite<"Shorter", written, [line], holds>;

// A branch that prints as `written` becomes these lines if its label is out of reach.
class Longer<string written, list<string> lines> : Rewrite<"Longer", written, lines, "">;

// %name(x) is this expression of `value`, which is x.
class Specifier<string name, string value> : Declared<"isadef.runtime.rewrites:Specifier"> {
  string Spelling = name;
  string Value = value;
}
