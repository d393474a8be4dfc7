// Image loads, stores, atomics, samples and gathers.

// The encodings that list their addresses, for an instruction that has up to `most` of them.
class ImageListed<Format format, dag opcodes, Predicate where, AnyOperand addresses>
    : Encoding<format, opcodes> {
  let When = where;
  let Rank = -1;  // [v0, v1] is a list here, though elsewhere it spells v[0:1]
  let OperandClasses = (ins addresses:$vaddr);
}
class ImageListings<dag opcodes, int fewest, int most> {
  defvar gfx10 = Between<GFX10, GFX11>;
  defvar formats = [MIMG_NSA1_GFX10, MIMG_NSA2_GFX10, MIMG_NSA3_GFX10];
  list<Encoding> All = !listconcat(
    !foreach(n, !filter(n, [0, 1, 2], !and(!le(!add(!mul(4, n), 2), most), !ge(!add(!mul(4, n), 5), fewest))),
             !cast<Encoding>(ImageListed<formats[n], opcodes, gfx10,
                             ImageAddressList<!listsplat(1, !add(!mul(4, n), 5)),
                                              !add(!mul(4, n), 2), most>>)),
    [ImageListed<MIMG_NSA_GFX11, opcodes, Between<GFX11, GFX12>, ImageAddressList<[1, 1, 1, 1, 8], 2, most>>]<Encoding>);
}

class ImageInstruction<dag opcodes, dag results, dag sources> : LaneInstruction<results, sources> {
  let When = HasImages;
  let Format = MIMGFormat;
  let Opcodes = opcodes;
  let Traits = [VMEM, MIMG];
  let OutOfScope = "image";
}

//===-- How many registers --===//

// A dword for each channel, or for each two packed ones of 16 bits, and one for tfe's status.
class ImageDataSize<string channels, bit hasD16> {
  string Count = !if(hasD16, "((" # channels # " + 1) // 2 if d16 and HasPackedD16 else " # channels # ")",
                     channels) # " + tfe";
}
defvar MaskedChannels = "max(popcount(dmask), 1)";

// The addresses follow from the parts of an instruction's name. An offset, a bias and a value to
// compare with take a dword each. Derivatives follow, which g16 packs in pairs, and then the
// coordinates with a level or a clamp, which a16 does.
class ImageAddressing<string name> {
  defvar parts = !tolower(name) # "_";
  defvar has = !foreach(part, ["o", "b", "c", "d", "cd", "l", "cl", "mip", "g16", "resinfo"],
                        !ne(!find(parts, "_" # part # "_"), -1));
  defvar extras = !add(has[0], has[1], has[2]);
  defvar hasDerivatives = !or(has[3], has[4]);
  defvar level = !add(has[5], has[6], has[7]);
  defvar isSampled = !or(!ne(!find(parts, "sample"), -1), !ne(!find(parts, "gather"), -1),
                         !ne(!find(parts, "lod"), -1));

  int Fewest = !add(extras, !if(hasDerivatives, 2, 1));
  int Most = !if(isSampled, !add(extras, level, !if(hasDerivatives, 9, 3)), 4);

  // By dim, a hexadecimal digit each: how many coordinates there are, and how many derivatives in
  // each of the two directions.
  defvar axes = "(0x43323321 >> 4 * dim & 15)";
  defvar slopes = "(0x22212321 >> 4 * dim & 15)";
  defvar derivatives = !cond(has[8] : " + (" # slopes # " + 1) // 2 * 2",
                             hasDerivatives : " + 2 * " # slopes, true : "");
  defvar coordinates = "(" # axes # " + " # level # " + a16 >> a16)";
  string Count = !if(has[9], "1", "(" # extras # derivatives # " + " # coordinates # ") if GFX10 else " # Fewest);
}

class ImageOp<string name, dag opcodes, dag results, dag data, string channels, bit hasD16,
              dag sampler = (ins), AnyOperand policy = VMemPolicy>
    : ImageInstruction<opcodes, results, (ins)> {
  defvar addressing = ImageAddressing<name>;
  defvar isSampled = !or(!not(!empty(sampler)), !eq(name, "image_msaa_load"));
  defvar listed = ImageAddressList<[1, 1, 1, !if(isSampled, 9, 1)], 1, addressing.Most>;
  defvar address = (ins OperandSwitch<(on GFX6, ImageAddress<addressing.Fewest, addressing.Most>, GFX12, listed)>:$vaddr,
                        ImageResource:$srsrc);
  defvar modifiers = (ins ImageMask:$dmask, ImageDim:$dim, !if(isSampled, ImageUnorm, UnsampledUnorm):$unorm,
                          policy:$cpol, ImageR128:$r128, ImageA16:$a16, ImageTfe:$tfe,
                          !if(isSampled, ImageLwe, UnsampledLwe):$lwe, ImageDa:$da);
  let Format = !if(isSampled, SampleFormat, MIMGFormat);
  let Mnemonic = !tolower(name);
  let Ins = !con(data, address, sampler, modifiers, !if(hasD16, (ins ImageD16:$d16), (ins)));
  let Syntax = "$vdata, $vaddr, $srsrc" # !if(!empty(sampler), "", ", $ssamp")
             # " $dmask $dim $unorm $cpol $r128 $a16 $tfe $lwe $da" # !if(hasD16, " $d16", "");
  let Sizes = (sizes ImageDataSize<channels, hasD16>.Count:$vdata, addressing.Count:$vaddr);
  let AlsoEncoded = ImageListings<opcodes, addressing.Fewest, addressing.Most>.All;
}

//===-- Loads and stores --===//

// What is packed is not converted, so it has no 16-bit form.
class ImageLoad<dag opcodes, bit hasD16 = false>
    : ImageOp<NAME, opcodes, (outs ImageTexels:$vdata), (ins), MaskedChannels, hasD16> {
  let AlsoTraits = [MayLoad];
}
class ImageStore<dag opcodes, bit hasD16 = false>
    : ImageOp<NAME, opcodes, (outs), (ins ImageTexels:$vdata), MaskedChannels, hasD16, (ins), VMemStorePolicy> {
  let AlsoTraits = [MayStore];
}

def IMAGE_LOAD             : ImageLoad<(ops 0x00, GFX12, 0x00), true>;
def IMAGE_LOAD_MIP         : ImageLoad<(ops 0x01, GFX12, 0x01), true>;
def IMAGE_LOAD_PCK         : ImageLoad<(ops 0x02, GFX12, 0x02)>;
def IMAGE_LOAD_PCK_SGN     : ImageLoad<(ops 0x03, GFX12, 0x03)>;
def IMAGE_LOAD_MIP_PCK     : ImageLoad<(ops 0x04, GFX12, 0x04)>;
def IMAGE_LOAD_MIP_PCK_SGN : ImageLoad<(ops 0x05, GFX12, 0x05)>;
def IMAGE_STORE            : ImageStore<(ops 0x08, GFX11, 0x06, GFX12, 0x06), true>;
def IMAGE_STORE_MIP        : ImageStore<(ops 0x09, GFX11, 0x07, GFX12, 0x07), true>;
def IMAGE_STORE_PCK        : ImageStore<(ops 0x0a, GFX11, 0x08, GFX12, 0x08)>;
def IMAGE_STORE_MIP_PCK    : ImageStore<(ops 0x0b, GFX11, 0x09, GFX12, 0x09)>;
def IMAGE_GET_RESINFO      : ImageLoad<(ops 0x0e, GFX11, 0x17, GFX12, 0x17)>;

// gfx11 gives one channel of four samples, as a gather does.
let Mnemonic = "image_msaa_load", AlsoTraits = [MayLoad] in {
  let Constraints = [MultisampledImage] in
    def IMAGE_MSAA_LOAD_X : ImageLoad<(ops HasRayTracing, 0x80, GFX11, dropped), true>;
  let Constraints = [MultisampledImage, GatherImageMask] in
    def IMAGE_MSAA_LOAD : ImageOp<"image_msaa_load", (ops GFX11, 0x18, GFX12, 0x18), (outs ImageGathered:$vdata),
        (ins), "4", true>;
}

//===-- Atomics --===//

multiclass ImageAtomic<dag opcodes, AnyOperand data = ImageAtomicData> {
  let AlsoTraits = [MayLoad, MayStore, Atomic], Constraints = [AtomicImageMask] in {
    let Ties = "$vdata_in = $vdata" in
      def "" : ImageOp<NAME, opcodes, (outs data:$vdata), (ins data:$vdata_in), MaskedChannels, false,
                       (ins), FlatPolicy_Return>;
    def _NORTN : ImageOp<NAME, opcodes, (outs), (ins data:$vdata), MaskedChannels, false,
                         (ins), FlatPolicy_NoReturn>;
  }
}

defm IMAGE_ATOMIC_SWAP     : ImageAtomic<(ops 0x0f, GFX8, 0x10, GFX10, 0x0f, GFX11, 0x0a, GFX12, 0x0a)>;
defm IMAGE_ATOMIC_CMPSWAP  : ImageAtomic<(ops 0x10, GFX8, 0x11, GFX10, 0x10, GFX11, 0x0b, GFX12, 0x0b), ImageSwapData>;
defm IMAGE_ATOMIC_ADD      : ImageAtomic<(ops 0x11, GFX8, 0x12, GFX10, 0x11, GFX11, 0x0c, GFX12, 0x0c, (renamed "image_atomic_add_uint"))>;
defm IMAGE_ATOMIC_SUB      : ImageAtomic<(ops 0x12, GFX8, 0x13, GFX10, 0x12, GFX11, 0x0d, GFX12, 0x0d, (renamed "image_atomic_sub_uint"))>;
defm IMAGE_ATOMIC_RSUB     : ImageAtomic<(ops 0x13, GFX8, dropped)>;
defm IMAGE_ATOMIC_SMIN     : ImageAtomic<(ops 0x14, GFX11, 0x0e, GFX12, 0x0e, (renamed "image_atomic_min_int"))>;
defm IMAGE_ATOMIC_UMIN     : ImageAtomic<(ops 0x15, GFX11, 0x0f, GFX12, 0x0f, (renamed "image_atomic_min_uint"))>;
defm IMAGE_ATOMIC_SMAX     : ImageAtomic<(ops 0x16, GFX11, 0x10, GFX12, 0x10, (renamed "image_atomic_max_int"))>;
defm IMAGE_ATOMIC_UMAX     : ImageAtomic<(ops 0x17, GFX11, 0x11, GFX12, 0x11, (renamed "image_atomic_max_uint"))>;
defm IMAGE_ATOMIC_AND      : ImageAtomic<(ops 0x18, GFX11, 0x12, GFX12, 0x12)>;
defm IMAGE_ATOMIC_OR       : ImageAtomic<(ops 0x19, GFX11, 0x13, GFX12, 0x13)>;
defm IMAGE_ATOMIC_XOR      : ImageAtomic<(ops 0x1a, GFX11, 0x14, GFX12, 0x14)>;
defm IMAGE_ATOMIC_INC      : ImageAtomic<(ops 0x1b, GFX11, 0x15, GFX12, 0x15, (renamed "image_atomic_inc_uint"))>;
defm IMAGE_ATOMIC_DEC      : ImageAtomic<(ops 0x1c, GFX11, 0x16, GFX12, 0x16, (renamed "image_atomic_dec_uint"))>;
defm IMAGE_ATOMIC_FCMPSWAP : ImageAtomic<(ops 0x1d, GFX8, dropped, GFX10, 0x1d, GFX11, dropped),
    ImageSwapData>;
defm IMAGE_ATOMIC_FMIN     : ImageAtomic<(ops 0x1e, GFX8, dropped, GFX10, 0x1e, GFX11, dropped)>;
defm IMAGE_ATOMIC_FMAX     : ImageAtomic<(ops 0x1f, GFX8, dropped, GFX10, 0x1f, GFX11, dropped)>;
defm IMAGE_ATOMIC_ADD_FLT     : ImageAtomic<(ops GFX12, 0x83)>;
defm IMAGE_ATOMIC_MIN_FLT     : ImageAtomic<(ops GFX12, 0x84, (alias "image_atomic_fmin", "image_atomic_min_num_flt"))>;
defm IMAGE_ATOMIC_MAX_FLT     : ImageAtomic<(ops GFX12, 0x85, (alias "image_atomic_fmax", "image_atomic_max_num_flt"))>;
defm IMAGE_ATOMIC_PK_ADD_F16  : ImageAtomic<(ops GFX12, 0x86)>;
defm IMAGE_ATOMIC_PK_ADD_BF16 : ImageAtomic<(ops GFX12, 0x87)>;

//===-- Samples --===//

let When = HasGraphics, AlsoTraits = [MayLoad, Sampler] in {
  class Sample<dag opcodes, bit hasD16 = true>
      : ImageOp<NAME, opcodes, (outs ImageTexels:$vdata), (ins), MaskedChannels, hasD16, (ins ImageSampler:$ssamp)>;
  let Constraints = [GatherImageMask] in
    class Gather<dag opcodes>
        : ImageOp<NAME, opcodes, (outs ImageGathered:$vdata), (ins), "4", true, (ins ImageSampler:$ssamp)>;
}

let When = HasImages in
  def IMAGE_SAMPLE        : Sample<(ops 0x20, GFX11, 0x1b, GFX12, 0x1b)>;
def IMAGE_SAMPLE_CL       : Sample<(ops 0x21, GFX11, 0x40, GFX12, 0x40)>;
def IMAGE_SAMPLE_L        : Sample<(ops 0x24, GFX11, 0x1d, GFX12, 0x1d)>;
def IMAGE_SAMPLE_B        : Sample<(ops 0x25, GFX11, 0x1e, GFX12, 0x1e)>;
def IMAGE_SAMPLE_B_CL     : Sample<(ops 0x26, GFX11, 0x42, GFX12, 0x42)>;
def IMAGE_SAMPLE_LZ       : Sample<(ops 0x27, GFX11, 0x1f, GFX12, 0x1f)>;
def IMAGE_SAMPLE_C        : Sample<(ops 0x28, GFX11, 0x20, GFX12, 0x20)>;
def IMAGE_SAMPLE_C_CL     : Sample<(ops 0x29, GFX11, 0x43, GFX12, 0x43)>;
def IMAGE_SAMPLE_C_L      : Sample<(ops 0x2c, GFX11, 0x22, GFX12, 0x22)>;
def IMAGE_SAMPLE_C_B      : Sample<(ops 0x2d, GFX11, 0x23, GFX12, 0x23)>;
def IMAGE_SAMPLE_C_B_CL   : Sample<(ops 0x2e, GFX11, 0x45, GFX12, 0x45)>;
def IMAGE_SAMPLE_C_LZ     : Sample<(ops 0x2f, GFX11, 0x24, GFX12, 0x24)>;
def IMAGE_SAMPLE_O        : Sample<(ops 0x30, GFX11, 0x25, GFX12, 0x25)>;
def IMAGE_SAMPLE_CL_O     : Sample<(ops 0x31, GFX11, 0x46, GFX12, 0x46)>;
def IMAGE_SAMPLE_L_O      : Sample<(ops 0x34, GFX11, 0x27, GFX12, 0x27)>;
def IMAGE_SAMPLE_B_O      : Sample<(ops 0x35, GFX11, 0x28, GFX12, 0x28)>;
def IMAGE_SAMPLE_B_CL_O   : Sample<(ops 0x36, GFX11, 0x48, GFX12, 0x48)>;
def IMAGE_SAMPLE_LZ_O     : Sample<(ops 0x37, GFX11, 0x29, GFX12, 0x29)>;
def IMAGE_SAMPLE_C_O      : Sample<(ops 0x38, GFX11, 0x2a, GFX12, 0x2a)>;
def IMAGE_SAMPLE_C_CL_O   : Sample<(ops 0x39, GFX11, 0x49, GFX12, 0x49)>;
def IMAGE_SAMPLE_C_L_O    : Sample<(ops 0x3c, GFX11, 0x2c, GFX12, 0x2c)>;
def IMAGE_SAMPLE_C_B_O    : Sample<(ops 0x3d, GFX11, 0x2d, GFX12, 0x2d)>;
def IMAGE_SAMPLE_C_B_CL_O : Sample<(ops 0x3e, GFX11, 0x4b, GFX12, 0x4b)>;
def IMAGE_SAMPLE_C_LZ_O   : Sample<(ops 0x3f, GFX11, 0x2e, GFX12, 0x2e)>;
def IMAGE_GET_LOD         : Sample<(ops 0x60, GFX11, 0x38, GFX12, 0x38), hasD16 = false>;

// With derivatives, fine or coarse. From gfx10 each has a twin for 16-bit ones.
multiclass SampleWithTwin<dag opcodes, dag twin> {
  def "" : Sample<opcodes>;
  def _G16 : Sample<twin>;
}
defm IMAGE_SAMPLE_D         : SampleWithTwin<(ops 0x22, GFX11, 0x1c, GFX12, 0x1c), (ops GFX10, 0xa2, GFX11, 0x39, GFX12, 0x39)>;
defm IMAGE_SAMPLE_D_CL      : SampleWithTwin<(ops 0x23, GFX11, 0x41, GFX12, 0x41), (ops GFX10, 0xa3, GFX11, 0x5f, GFX12, 0x5f)>;
defm IMAGE_SAMPLE_C_D       : SampleWithTwin<(ops 0x2a, GFX11, 0x21, GFX12, 0x21), (ops GFX10, 0xaa, GFX11, 0x3a, GFX12, 0x3a)>;
defm IMAGE_SAMPLE_C_D_CL    : SampleWithTwin<(ops 0x2b, GFX11, 0x44, GFX12, 0x44), (ops GFX10, 0xab, GFX11, 0x54, GFX12, 0x54)>;
defm IMAGE_SAMPLE_D_O       : SampleWithTwin<(ops 0x32, GFX11, 0x26, GFX12, 0x26), (ops GFX10, 0xb2, GFX11, 0x3b, GFX12, 0x3b)>;
defm IMAGE_SAMPLE_D_CL_O    : SampleWithTwin<(ops 0x33, GFX11, 0x47, GFX12, 0x47), (ops GFX10, 0xb3, GFX11, 0x55, GFX12, 0x55)>;
defm IMAGE_SAMPLE_C_D_O     : SampleWithTwin<(ops 0x3a, GFX11, 0x2b, GFX12, 0x2b), (ops GFX10, 0xba, GFX11, 0x3c, GFX12, 0x3c)>;
defm IMAGE_SAMPLE_C_D_CL_O  : SampleWithTwin<(ops 0x3b, GFX11, 0x4a, GFX12, 0x4a), (ops GFX10, 0xbb, GFX11, 0x56, GFX12, 0x56)>;
defm IMAGE_SAMPLE_CD        : SampleWithTwin<(ops 0x68, GFX11, dropped), (ops GFX10, 0xe8, GFX11, dropped)>;
defm IMAGE_SAMPLE_CD_CL     : SampleWithTwin<(ops 0x69, GFX11, dropped), (ops GFX10, 0xe9, GFX11, dropped)>;
defm IMAGE_SAMPLE_C_CD      : SampleWithTwin<(ops 0x6a, GFX11, dropped), (ops GFX10, 0xea, GFX11, dropped)>;
defm IMAGE_SAMPLE_C_CD_CL   : SampleWithTwin<(ops 0x6b, GFX11, dropped), (ops GFX10, 0xeb, GFX11, dropped)>;
defm IMAGE_SAMPLE_CD_O      : SampleWithTwin<(ops 0x6c, GFX11, dropped), (ops GFX10, 0xec, GFX11, dropped)>;
defm IMAGE_SAMPLE_CD_CL_O   : SampleWithTwin<(ops 0x6d, GFX11, dropped), (ops GFX10, 0xed, GFX11, dropped)>;
defm IMAGE_SAMPLE_C_CD_O    : SampleWithTwin<(ops 0x6e, GFX11, dropped), (ops GFX10, 0xee, GFX11, dropped)>;
defm IMAGE_SAMPLE_C_CD_CL_O : SampleWithTwin<(ops 0x6f, GFX11, dropped), (ops GFX10, 0xef, GFX11, dropped)>;

//===-- Gathers --===//

def IMAGE_GATHER4          : Gather<(ops 0x40, GFX11, 0x2f, GFX12, 0x2f)>;
def IMAGE_GATHER4_CL       : Gather<(ops 0x41, GFX11, 0x60, GFX12, 0x60)>;
def IMAGE_GATHER4_L        : Gather<(ops 0x44, GFX11, 0x30, GFX12, 0x30)>;
def IMAGE_GATHER4_B        : Gather<(ops 0x45, GFX11, 0x31, GFX12, 0x31)>;
def IMAGE_GATHER4_B_CL     : Gather<(ops 0x46, GFX11, 0x61, GFX12, 0x61)>;
def IMAGE_GATHER4_LZ       : Gather<(ops 0x47, GFX11, 0x32, GFX12, 0x32)>;
def IMAGE_GATHER4_C        : Gather<(ops 0x48, GFX11, 0x33, GFX12, 0x33)>;
def IMAGE_GATHER4_C_CL     : Gather<(ops 0x49, GFX11, 0x62, GFX12, 0x62)>;
def IMAGE_GATHER4_C_L      : Gather<(ops 0x4c, GFX11, 0x63, GFX12, 0x63)>;
def IMAGE_GATHER4_C_B      : Gather<(ops 0x4d, GFX11, 0x64, GFX12, 0x64)>;
def IMAGE_GATHER4_C_B_CL   : Gather<(ops 0x4e, GFX11, 0x65, GFX12, 0x65)>;
def IMAGE_GATHER4_C_LZ     : Gather<(ops 0x4f, GFX11, 0x34, GFX12, 0x34)>;
def IMAGE_GATHER4_O        : Gather<(ops 0x50, GFX11, 0x35, GFX12, 0x35)>;
def IMAGE_GATHER4_CL_O     : Gather<(ops 0x51, GFX11, dropped)>;
def IMAGE_GATHER4_L_O      : Gather<(ops 0x54, GFX11, dropped)>;
def IMAGE_GATHER4_B_O      : Gather<(ops 0x55, GFX11, dropped)>;
def IMAGE_GATHER4_B_CL_O   : Gather<(ops 0x56, GFX11, dropped)>;
def IMAGE_GATHER4_LZ_O     : Gather<(ops 0x57, GFX11, 0x36, GFX12, 0x36)>;
def IMAGE_GATHER4_C_O      : Gather<(ops 0x58, GFX11, dropped)>;
def IMAGE_GATHER4_C_CL_O   : Gather<(ops 0x59, GFX11, dropped)>;
def IMAGE_GATHER4_C_L_O    : Gather<(ops 0x5c, GFX11, dropped)>;
def IMAGE_GATHER4_C_B_O    : Gather<(ops 0x5d, GFX11, dropped)>;
def IMAGE_GATHER4_C_B_CL_O : Gather<(ops 0x5e, GFX11, dropped)>;
def IMAGE_GATHER4_C_LZ_O   : Gather<(ops 0x5f, GFX11, 0x37, GFX12, 0x37)>;
def IMAGE_GATHER4H         : Gather<(ops GFX9, 0x42, GFX10, 0x61, GFX11, 0x90, GFX12, 0x90)>;
