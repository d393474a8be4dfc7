// The names of the control and status registers.

class CsrName<string name, int number, Predicate where> : Symbol<name, number> { let When = where; }
class CsrGroup<list<Symbol> symbols> { list<Symbol> Symbols = symbols; }

// Names with consecutive numbers. An empty one skips its number.
class Csrs<int first, list<string> names, Predicate where = Always>
    : CsrGroup<!foreach(n, !filter(m, !range(names), !not(!empty(names[m]))),
                        CsrName<names[n], !add(first, n), where>)>;
// Registers of 64 bits. RV32 has their upper halves, with an "h", from another number.
class Wide<int first, int upper, list<string> names>
    : CsrGroup<Csrs<first, names>.Symbols
               # Csrs<upper, !foreach(x, names, !if(!empty(x), "", x # "h")), RV32>.Symbols>;

class Numbered<string stem, list<int> numbers> {
  list<string> Names = !foreach(n, numbers, stem # n);
}
class CsrWindow<string mode> {
  list<string> Names = !foreach(x, ["iselect", "ireg", "ireg2", "ireg3", "", "ireg4", "ireg5",
                                    "ireg6", "", "", "", "", "topei"],
                                !if(!empty(x), "", mode # x));
}

defvar Counters = !range(3, 32);
defvar CsrGroups = [
  // Unprivileged
  Csrs<0x001, ["fflags", "frm", "fcsr"]>, Csrs<0x008, ["vstart", "vxsat", "vxrm"]>,
  Csrs<0x00f, ["vcsr", "", "ssp", "", "", "", "seed", "", "jvt"]>,
  Csrs<0xc20, ["vl", "vtype", "vlenb"]>,
  Wide<0xc00, 0xc80, ["cycle", "time", "instret"] # Numbered<"hpmcounter", Counters>.Names>,

  // Supervisor
  Csrs<0x100, ["sstatus", "", "", "", "", "stvec", "scounteren", "", "", "", "senvcfg"]>,
  Wide<0x104, 0x114, ["sie"]>, Csrs<0x10c, Numbered<"sstateen", !range(4)>.Names>,
  Csrs<0x120, ["scountinhibit"]>, Csrs<0x140, ["sscratch", "sepc", "scause", "stval"]>,
  Wide<0x144, 0x154, ["sip"]>, Wide<0x14d, 0x15d, ["stimecmp"]>,
  Csrs<0x14e, ["sctrctl", "sctrstatus"] # CsrWindow<"s">.Names # ["", "", "sctrdepth"]>,
  Csrs<0x180, ["satp", "srmcfg"]>, Csrs<0x5a8, ["scontext"]>, Csrs<0xda0, ["scountovf"]>,
  Csrs<0xdb0, ["stopi"]>,

  // Hypervisor, and its guests' supervisor
  Csrs<0x200, ["vsstatus", "", "", "", "", "vstvec"]>, Wide<0x204, 0x214, ["vsie"]>,
  Csrs<0x240, ["vsscratch", "vsepc", "vscause", "vstval"]>, Wide<0x244, 0x254, ["vsip"]>,
  Wide<0x24d, 0x25d, ["vstimecmp"]>, Csrs<0x24e, ["vsctrctl", ""] # CsrWindow<"vs">.Names>,
  Csrs<0x280, ["vsatp"]>, Csrs<0xeb0, ["vstopi"]>,
  Csrs<0x600, ["hstatus", "", "", "", "hie", "", "hcounteren", "hgeie", "", "hvictl"]>,
  Wide<0x602, 0x612, ["hedeleg", "hideleg", "", "htimedelta", "", "", "hvien", "", "henvcfg", ""]
                      # Numbered<"hstateen", !range(4)>.Names>,
  Csrs<0x643, ["htval", "hip"]>, Wide<0x645, 0x655, ["hvip", "hviprio1", "hviprio2"]>,
  Csrs<0x64a, ["htinst"]>, Csrs<0x680, ["hgatp"]>, Csrs<0x6a8, ["hcontext"]>,
  Csrs<0xe12, ["hgeip"]>,

  // Machine
  Wide<0x300, 0x310, ["mstatus", "", "medeleg", "mideleg", "mie", "", "", "", "mvien", "mvip",
                       "menvcfg", ""] # Numbered<"mstateen", !range(4)>.Names>,
  Csrs<0x301, ["misa", "", "", "", "mtvec", "mcounteren"]>, Csrs<0x320, ["mcountinhibit"]>,
  Wide<0x321, 0x721, ["mcyclecfg", "minstretcfg"] # Numbered<"mhpmevent", Counters>.Names>,
  Csrs<0x340, ["mscratch", "mepc", "mcause", "mtval"]>, Wide<0x344, 0x354, ["mip"]>,
  Csrs<0x34a, ["mtinst", "mtval2", "", "", "mctrctl", ""] # CsrWindow<"m">.Names>,
  Csrs<0x3a0, !foreach(n, !range(16), !if(!and(n, 1), "", "pmpcfg" # n))>,
  Csrs<0x3a0, !foreach(n, !range(16), !if(!and(n, 1), "pmpcfg" # n, "")), RV32>,
  Csrs<0x3b0, Numbered<"pmpaddr", !range(64)>.Names>,
  Csrs<0x740, ["mnscratch", "mnepc", "mncause", "", "mnstatus"]>, Wide<0x747, 0x757, ["mseccfg"]>,
  Wide<0xb00, 0xb80, ["mcycle", "", "minstret"] # Numbered<"mhpmcounter", Counters>.Names>,
  Csrs<0xf11, ["mvendorid", "marchid", "mimpid", "mhartid", "mconfigptr"]>, Csrs<0xfb0, ["mtopi"]>,

  // Debug
  Csrs<0x7a0, ["tselect", "tdata1", "tdata2", "tdata3", "tinfo", "tcontrol", "", "", "mcontext", "",
              "mscontext"]>,
  Csrs<0x7b0, ["dcsr", "dpc", "dscratch0", "dscratch1"]>,

  // Older names, which are read but not printed
  Csrs<0x143, ["sbadaddr"]>, Csrs<0x180, ["sptbr"]>, Csrs<0x343, ["mbadaddr"]>,
  Csrs<0x7b2, ["dscratch"]>
];

def Csr : Enum<!foldl([]<Symbol>, CsrGroups, all, group, all # group.Symbols)> {
  let Otherwise = Immediate<12>;
  let Doc = "the name of a control register, or its number from 0 to 4095";
}
