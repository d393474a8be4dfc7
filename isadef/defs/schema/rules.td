// What the verifier holds operands to.

// One thing that a rule rests on. The authority is, strongest first: "hardware" (it was seen to
// happen), "manual", "shipped code", or "compiler". The citation says where to read it.
class RuleSource<string authority, string citation> : Declared<"isadef.runtime.rules:RuleSource"> {
  string Authority = authority;
  string Citation = citation;
}

// Id is a stable name such as "operand.constant-bus". In Message, {name} is that operand's text.
class Rule<string id, string message> : Declared<"isadef.runtime.rules:Rule"> {
  string Id = id;
  string Message = message;
  string Reason = "";
  string Cure = "";
  string Example = "";
  list<RuleSource> Basis = [];
  bit Unsafe = false;  // it encodes and runs, wrongly, so verify=False lets it through
}

// A condition on an instruction's operands, for its list of Constraints.
class Constraint<string id, string message, code holds> : Rule<id, message> {
  code Holds = holds;
}

// Wherever `count` or more registers of a range are one operand, the first one's number must be a
// multiple of `multiple`.
class Alignment<RegisterRange range, int count, int multiple>
    : Rule<"operand.alignment", "{operand} must start at a multiple of " # multiple> {
  let Kind = "isadef.runtime.rules:Alignment";
  RegisterRange Range = range;
  int Count = count;
  int Multiple = multiple;
}
