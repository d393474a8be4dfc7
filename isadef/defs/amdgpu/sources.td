// What AMDGPU's rules rest on, strongest first.

class SeenOnHardware<string where> : RuleSource<"hardware", where>;
class InAMDManual<string section> : RuleSource<"manual", section>;
class InShippedCode<string where> : RuleSource<"shipped code", where>;
class InLLVM<string where> : RuleSource<"compiler", "LLVM, " # where>;
class InMesa<string where> : RuleSource<"compiler", "Mesa, " # where>;

// Where most of them are.
def GcnWaitStates : InAMDManual<"the GCN and CDNA ISA manuals, Manually Inserted Wait States">;
def MatrixWaitStates : InAMDManual<"the CDNA2 and CDNA3 ISA manuals, Dependency Resolution">;
def CounterRules : InAMDManual<"the ISA manuals, Data Dependency Resolution">;
def LaunchAbi : InAMDManual<"the AMDHSA ABI in AMDGPUUsage, Kernel Descriptor">;
class InHazardPass<string function> : InLLVM<"GCNHazardRecognizer::" # function>;
def InWaitPass : InLLVM<"SIInsertWaitcnts">;
def InAcoNops : InMesa<"aco_insert_NOPs.cpp">;
def InAiter : InShippedCode<"ROCm/aiter's gfx942 kernels do without it in the cases that are warnings">;
def InMIOpen : InShippedCode<"ROCm/MIOpen's kernels do without it in the cases that are warnings">;
