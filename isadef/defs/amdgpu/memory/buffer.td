// The shapes of buffer instructions. Each is made in every addressing mode.

// The operands around the address, and the access that is made to each of `Pieces` pieces.
class BufferShape<list<Trait> traits> : Conditional {
  dag Outs = (outs);
  dag BeforeAddress = (ins);
  dag AfterAddress = (ins VMemPolicy:$cpol, BufferSwizzled:$swz);
  string Ties = "";
  string DataText = "$vdata, ";
  string LastWord = "";
  dag Fixed = (fixed);
  list<AnyRegister> Uses = [EXEC];
  list<Trait> Traits = traits;
  Access Each = Access<"pass">;
  int Pieces = 1;
  int PieceBytes = 4;
  bit HasStatus = false;
}

class BufferLoadInto<AnyOperand registers, bit keepsHalf, bit status> : BufferShape<[MayLoad]> {
  let Outs = (outs registers:$vdata);
  let AfterAddress = !con((ins VMemPolicy:$cpol, BufferSwizzled:$swz),
                          !if(keepsHalf, (ins registers:$vdata_in), (ins)));
  let Ties = !if(keepsHalf, "$vdata_in = $vdata", "");

  // With tfe, one more register says whether the page was missing. gfx90a needs the bit for AGPRs.
  let When = !if(status, Not<HasUnifiedVgprs>, Always);
  let HasStatus = status;
  let LastWord = !if(status, " tfe", "");
  let Fixed = !if(status, (fixed 1:$tfe), (fixed));
}

class BufferLoad<Transfer data, bit status, int count = !add(data.Count, status)>
    : BufferLoadInto<DataOf<u32, count>.Class, data.KeepsHalf, status> {
  defvar piece = !if(!gt(count, 1), "[piece]", "");
  let Each = Access<"register = loaded(load(space, unit, address), before)", "register = loaded(unit(0), before)",
                    data.UnitBytes,
                    !con(data.Parameters, (with "vdata" # piece:$register, "vdata_in" # piece:$before))>;
  let Pieces = data.Count;
  let PieceBytes = data.UnitBytes;
}

class BufferLoadToLds<Transfer data> : BufferShape<[MayLoad, MayStore, LdsDma]> {
  let When = Before<GFX11>;
  let DataText = "";
  let LastWord = " lds";
  let Fixed = (fixed 1:$lds);
  let Uses = [EXEC, M0];
  let Each = Access<"store(Local, lds_of_lane(count) + 4 * piece, loaded(load(space, unit, address), 0))",
                    "store(Local, lds_of_lane(count) + 4 * piece, u32(0))", data.UnitBytes, data.Parameters>;
  let Pieces = data.Count;
  let PieceBytes = data.UnitBytes;
}

class BufferStoreFrom<AnyOperand registers> : BufferShape<[MayStore]> {
  let BeforeAddress = (ins registers:$vdata);
  let AfterAddress = (ins VMemStorePolicy:$cpol, BufferSwizzled:$swz);
}

class BufferStore<Transfer data> : BufferStoreFrom<data.Registers> {
  let Each = StoreAccess<data, !if(!gt(data.Count, 1), "vdata[piece]", "vdata"), data.UnitBytes>;
  let Pieces = data.Count;
  let PieceBytes = data.UnitBytes;
}

class BufferAtomic<ValueType type, AnyOperand data, string update> : BufferShape<AtomicTraits> {
  let BeforeAddress = (ins data:$vdata);
  let AfterAddress = (ins BufferPolicy_NoReturn:$cpol);
  let Each = AtomicAccess<type, update, "", "vdata">;
  let PieceBytes = !div(type.Bits, 8);
}

// The old value replaces the data, or the first of its two parts.
class BufferAtomicReturning<ValueType type, AnyOperand data, string update>
    : BufferAtomic<type, data, update> {
  let Outs = (outs data:$vdata);
  let BeforeAddress = (ins data:$vdata_in);
  let AfterAddress = (ins BufferPolicy_Return:$cpol);
  let Ties = "$vdata_in = $vdata";
  let Each = AtomicAccess<type, update, !if(!eq(data, DataOf<type>.Class), "vdata", "vdata[0]"), "vdata_in">;
}

// `later` is its mnemonic from gfx11 on.
class BufferInstruction<BufferMode mode, BufferShape shape, string name, dag opcodes, string later>
    : LaneInstruction<shape.Outs, !con(shape.BeforeAddress, mode.Ins, shape.AfterAddress)> {
  let When = AllOf<[mode.When, shape.When]>;
  let Format = MubufFormat;
  let Mnemonic = !tolower(name);
  let Opcodes = !if(!empty(later), opcodes, !con(opcodes, (ops GFX11, (renamed later))));
  let Fixed = !con(mode.Fixed, shape.Fixed);
  let Syntax = shape.DataText # mode.Text # mode.Words # shape.LastWord;
  let Ties = shape.Ties;
  let Uses = shape.Uses;
  let Ambient = [MODE];
  let Traits = [VMEM, MUBUF];
  let AlsoTraits = shape.Traits;
  let Parameters = !con(mode.Parameters, shape.Each.Parameters,
                        (with shape.Pieces:$pieces, shape.PieceBytes:$piece_bytes));
}

// BUFFER_<NAME><variant><mode><ending>, in each mode.
multiclass Buffer<BufferShape shape, dag opcodes, string later, string variant = "",
                  string ending = ""> {
  foreach mode = BufferModesOf<opcodes>.Modes in
    def BUFFER_ # NAME # variant # mode.Suffix # ending : BufferInstruction<
        mode, shape, "BUFFER_" # NAME, opcodes, !if(!empty(later), "", "buffer_" # later)> {
      let Semantics = mode.Body # !if(shape.HasStatus, "  vdata[pieces] = 0\n", "");
    }
}
