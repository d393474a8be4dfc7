// What instructions do. docs/descriptions/semantics.md describes the language.

// (with 4:$count, u8:$unit, Global:$space, "a + b":$sum): what these names stand for in a body.
def with;

// Helpers that any body may call, as Python-style `def`s.
class Functions<code source> {
  code Source = source;
  dag Parameters = (with);
}

// A body that many instructions run before or after their own, on the same operands.
class Stage<code body> : Conditional {
  code Body = body;
  dag Parameters = (with);
  list<string> OnlyWith = [];  // skip it unless one of these operands differs from its default
}

// A space of addresses, for load, store and atomic. Scope is who shares one: "device", "group",
// "wave" or "lane".
class AddressSpace<string scope = "device"> {
  string Scope = scope;
}
