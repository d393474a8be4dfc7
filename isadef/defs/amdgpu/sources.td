// What AMDGPU's rules rest on, strongest first.

class SeenOnHardware<string where> : RuleSource<"hardware", where>;
class InAMDManual<string section> : RuleSource<"manual", section>;
class InShippedCode<string where> : RuleSource<"shipped code", where>;
class InLLVM<string where> : RuleSource<"compiler", "LLVM, " # where>;
class InMesa<string where> : RuleSource<"compiler", "Mesa, " # where>;
