// What instructions do. docs/descriptions/semantics.md describes the language.

// Helpers that any body may call, as Python-style `def`s.
class Functions<code source> {
  code Source = source;
}

// A body that many instructions run before or after their own, on the same operands.
class Stage<code body> : Conditional {
  code Body = body;
  list<string> OnlyWith = [];  // skip it unless one of these operands differs from its default
}

// A space of addresses, for load, store and atomic. Scope is who shares one: "device", "group",
// "wave" or "lane".
class AddressSpace<string scope = "device"> {
  string Scope = scope;
}
