// In MIR, loads and stores may name half of a register. They become the D16 instruction for
// whichever half is chosen, and so have no encoding of their own.

def HalfData : RegisterOperand<VGPR_16>;

let When = True16 in {

foreach mode = FlatModes in {
  defvar last = (ins mode.Offset:$offset, VMemPolicy:$cpol);
  let Uses = mode.Uses, Traits = mode.Traits in {
    let AlsoTraits = [MayLoad] in
      foreach size = ["UBYTE", "SBYTE", "SHORT"] in
        def mode.Family # LOAD_ # size # _D16 # mode.Suffix # _t16
            : LaneInstruction<(outs HalfData:$vdst), !con(mode.WithoutData, last)>;
    let AlsoTraits = [MayStore] in
      foreach size = ["BYTE", "SHORT"] in
        def mode.Family # STORE_ # size # mode.Suffix # _t16 : LaneInstruction<
            (outs), !con(mode.BeforeData, (ins HalfData:$vdata), mode.AfterData, last)>;
  }
}

let Traits = [DS, MayLoad] in
  foreach size = ["I8", "U8", "U16"] in
    def DS_READ_ # size # _t16 : LaneInstruction<
        (outs HalfData:$vdst), (ins VReg_b32:$addr, DSOffset:$offset, DSGds:$gds)>;
let Traits = [DS, MayStore] in
  foreach size = ["B8", "B16"] in
    def DS_WRITE_ # size # _t16 : LaneInstruction<
        (outs), (ins VReg_b32:$addr, HalfData:$data0, DSOffset:$offset, DSGds:$gds)>;

}
