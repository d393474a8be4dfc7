// What the profiler counts beyond instructions and bytes. A description that has such records
// includes this file after isadef.td.

#ifndef SCHEMA_PROFILE_TD
#define SCHEMA_PROFILE_TD

// The instructions that go to one unit. No instruction should match two.
class IssueUnit<string label, code members> : Declared<"isadef.profile.records:IssueUnit"> {
  string Label = label;
  Event Members = Event<members>;
}

// These instructions reach a space through a cache whose lines have so many bytes.
class CacheLineModel<AddressSpace space, code members, int bytes>
    : Declared<"isadef.profile.records:CacheLineModel"> {
  string Space = !cast<string>(space);
  Event Members = Event<members>;
  int LineBytes = bytes;
}

// Which lanes share a phase, for a "load", "store" or "atomic" of `bytes` in each lane. `phases` has
// a number for each run of `run` lanes. Lanes beyond it repeat the pattern, in phases of their own.
class BankPhases<string access, int bytes, int run, list<int> phases>
    : Declared<"isadef.profile.records:BankPhases"> {
  string Access = access;
  int AccessBytes = bytes;
  int Run = run;
  list<int> Phases = phases;
}

// A space whose words are dealt to banks in turn. An access is served in phases, each of as many
// neighbouring lanes as the banks have room for, unless Irregular says otherwise. In a phase a bank
// serves one word at a time, to all lanes that want it; but an atomic's lanes take turns.
class BankModel<AddressSpace space, code members, int banks, int wordBytes>
    : Declared<"isadef.profile.records:BankModel"> {
  string Space = !cast<string>(space);
  Event Members = Event<members>;
  int Banks = banks;
  int WordBytes = wordBytes;
  list<BankPhases> Irregular = [];
}

// Matrix instructions, and the multiply-adds that one does for a wave.
class MatrixWork<code members, code multiplyAdds> : Measure<members, multiplyAdds> {
  let Kind = "isadef.profile.records:MatrixWork";
}

#endif
