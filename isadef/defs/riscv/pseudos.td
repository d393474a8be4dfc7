// Pseudo-instructions.

def : Alias<"nop", "addi zero, zero, 0">;
def : Alias<"mv $rd, $rs", "addi $rd, $rs, 0">;
def : Alias<"move $rd, $rs", "addi $rd, $rs, 0">;
def : Alias<"not $rd, $rs", "xori $rd, $rs, -1">;
def : Alias<"neg $rd, $rs", "sub $rd, zero, $rs">;
def : Alias<"seqz $rd, $rs", "sltiu $rd, $rs, 1">;
def : Alias<"snez $rd, $rs", "sltu $rd, zero, $rs">;
def : Alias<"sltz $rd, $rs", "slt $rd, $rs, zero">;
def : Alias<"sgtz $rd, $rs", "slt $rd, zero, $rs">;
def : Alias<"sgt $rd, $a, $b", "slt $rd, $b, $a">;
def : Alias<"sgtu $rd, $a, $b", "sltu $rd, $b, $a">;
def : Alias<"zext.b $rd, $rs", "andi $rd, $rs, 255">;
let When = HasC in {
  def : Alias<"c.addi $rd, $imm", "c.nop $imm", requires = "not code(rd) and imm">;
  def : Alias<"c.addi $rd, $imm", "c.nop", requires = "not code(rd) and not imm">;
  foreach op = ["c.slli", "c.srli", "c.srai"] in
    def : Alias<op # "64 $rd", op # " $rd, 0">;
}

// An operation on registers takes an immediate too.
foreach op = ["add", "and", "or", "xor", "sll", "srl", "sra", "slt"] in
  def : Alias<op # " $rd, $rs, $imm", op # "i $rd, $rs, $imm">;
def : Alias<"sltu $rd, $rs, $imm", "sltiu $rd, $rs, $imm">;

class Extend<string mnemonic, string shiftBack, int by>
    : Pseudo<mnemonic # " $rd, $rs", ["slli $rd, $rs, " # by, shiftBack # " $rd, $rd, " # by]>;
foreach xlen = [32, 64] in
  let When = !if(!eq(xlen, 64), !cast<Predicate>(RV64), RV32) in {
    def : Extend<"sext.b", "srai", !sub(xlen, 8)>;
    def : Extend<"sext.h", "srai", !sub(xlen, 16)>;
    def : Extend<"zext.h", "srli", !sub(xlen, 16)>;
  }
let When = RV64 in {
  def : Extend<"zext.w", "srli", 32>;
  def : Alias<"sext.w $rd, $rs", "addiw $rd, $rs, 0">;
  def : Alias<"negw $rd, $rs", "subw $rd, zero, $rs">;
  foreach op = ["add", "sll", "srl", "sra"] in
    def : Alias<op # "w $rd, $rs, $imm", op # "iw $rd, $rs, $imm">;
}

//===-- Constants --===//

// li.plain is the straightforward way to a constant: lui and addi make 32 bits, and each shift and
// addi after them brings more.
class Plain<list<string> lines, code condition = "">
    : Pseudo<"li.plain $rd, $n", lines, requires = condition>;
def : Plain<["addi $rd, zero, $n"], "fits(n, 12)">;
def : Plain<["lui $rd, ${= hi(n)}"], "fits(n, 32) and not lo(n)">;
let When = RV64 in
def : Plain<["lui $rd, ${= hi(n)}", "addiw $rd, $rd, ${= lo(n)}"], "fits(n, 32) and n >= 0x7ffff800">;
def : Plain<["lui $rd, ${= hi(n)}", "addi $rd, $rd, ${= lo(n)}"], "fits(n, 32)">;
let When = RV64 in {
  def : Plain<["li.plain $rd, ${= n - lo(n)}", "addi $rd, $rd, ${= lo(n)}"], "lo(n)">;
  def : Plain<["lui $rd, ${= n >> ctz(n) & 0xfffff}", "slli $rd, $rd, ${= ctz(n) - 12}"],
              "not fits(n >> ctz(n), 12) and fits(n >> ctz(n), 20)">;
  def : Plain<["li.plain $rd, ${= n >> ctz(n)}", "slli $rd, $rd, ${= ctz(n)}"]>;
}

// li may get there sooner from a related constant.
class Related<string constant, list<string> steps, code condition>
    : Pseudo<"li $rd, $n", ["li.plain $rd, ${= " # constant # "}"] # steps, requires = condition>;
defvar ShiftBack = "slli $rd, $rd, ${= ctz(n)}";
def : Related<"n", [], "fits(n, 12)">;
let When = RV32 in {
  def : Alias<"li $rd, $n", "li $rd, ${= sign_extend(n, 32)}", requires = "n >> 31 == 1">;
  def : Related<"n >> ctz(n)", [ShiftBack], "lo(n) and fits(n, 32) and fits(n >> ctz(n), 6)">;
  def : Related<"n", [], "fits(n, 32)">;
}
let When = RV64 in {
  def : Related<"n >> ctz(n)", [ShiftBack], "lo(n) and fits(n >> ctz(n), 6)">;
  def : Related<"n", [], "">;
}
let When = RV64, IfFewer = true in {
  def : Related<"n >> ctz(n)", [ShiftBack], "lo(n) and ctz(n)">;
  def : Related<"n - lo(n) + 0x800", ["addi $rd, $rd, ${= lo(n) - 0x800}"],
                "lo(n) and n & 0x1800 == 0x1000">;
  foreach top = ["~(~n << clz(n))", "n << clz(n)"] in
    def : Related<top, ["srli $rd, $rd, ${= clz(n)}"], "n > 0">;
  foreach top = ["~(n << clz(~n))", "~n << clz(~n)"] in
    def : Related<top, ["srli $rd, $rd, ${= clz(~n)}", "xori $rd, $rd, -1"], "n < 0">;
}

//===-- Addresses: "." is where the pseudo-instruction starts --===//

class ViaPc<string written, string scratch, string use, string specifier = "%pcrel_hi">
    : Pseudo<written, ["auipc " # scratch # ", " # specifier # "($symbol)", use],
             requires = "not known(symbol)">;
class LoadSymbol<string name, string op = name, string specifier = "%pcrel_hi">
    : ViaPc<name # " $rd, $symbol", "$rd", op # " $rd, %pcrel_lo(.)($rd)", specifier>;
class StoreSymbol<string op>
    : ViaPc<op # " $rs, $symbol, $scratch", "$scratch", op # " $rs, %pcrel_lo(.)($scratch)">;

foreach op = ["la", "lla"] in {
  def : ViaPc<op # " $rd, $symbol", "$rd", "addi $rd, $rd, %pcrel_lo(.)">;
  def : Alias<op # " $rd, $n", "li $rd, $n">;
}
foreach op = ["lb", "lbu", "lh", "lhu", "lw"] in def : LoadSymbol<op>;
foreach op = ["sb", "sh", "sw"] in def : StoreSymbol<op>;
let When = RV32 in def : LoadSymbol<"lga", "lw", "%got_pcrel_hi">;
let When = RV64 in {
  def : LoadSymbol<"lga", "ld", "%got_pcrel_hi">;
  def : LoadSymbol<"lwu">;
  def : LoadSymbol<"ld">;
  def : StoreSymbol<"sd">;
}

//===-- Branches and jumps --===//

def : Alias<"beqz $rs, $target", "beq $rs, zero, $target">;
def : Alias<"bnez $rs, $target", "bne $rs, zero, $target">;
def : Alias<"bltz $rs, $target", "blt $rs, zero, $target">;
def : Alias<"bgez $rs, $target", "bge $rs, zero, $target">;
def : Alias<"bgtz $rs, $target", "blt zero, $rs, $target">;
def : Alias<"blez $rs, $target", "bge zero, $rs, $target">;
foreach u = ["", "u"] in {
  def : Alias<"bgt" # u # " $a, $b, $target", "blt" # u # " $b, $a, $target">;
  def : Alias<"ble" # u # " $a, $b, $target", "bge" # u # " $b, $a, $target">;
}

// Out of reach, a branch becomes its opposite around a jump.
foreach pair = [["beq", "bne"], ["blt", "bge"], ["bltu", "bgeu"]] in
  foreach n = [0, 1] in
    def : Longer<pair[n] # " $a, $b, $target",
                 [pair[!sub(1, n)] # " $a, $b, 8", "jal zero, $target"]>;
def : Longer<"c.beqz $rs, $target", ["c.bnez $rs, 6", "jal zero, $target"]>;
def : Longer<"c.bnez $rs, $target", ["c.beqz $rs, 6", "jal zero, $target"]>;

def : Alias<"j $target", "jal zero, $target">;
def : Alias<"jal $target", "jal ra, $target">;
def : Alias<"ret", "jalr zero, 0(ra)">;
def : Alias<"jalr $rd, $rs", "jalr $rd, 0($rs)">;
def : Alias<"jalr $rd, $rs, $imm", "jalr $rd, ${imm}($rs)">;
foreach jump = [["jr", "zero"], ["jalr", "ra"]] in {
  def : Alias<jump[0] # " $rs", "jalr " # jump[1] # ", 0($rs)">;
  def : Alias<jump[0] # " ${imm}($rs)", "jalr " # jump[1] # ", ${imm}($rs)">;
  def : Alias<jump[0] # " $rs, $imm", "jalr " # jump[1] # ", ${imm}($rs)">;
}

// One relocation fills in both instructions, so the second must keep its size.
let Exact = true in {
  def : ViaPc<"call $symbol", "ra", "jalr ra, 0(ra)", "%call">;
  def : ViaPc<"call $rd, $symbol", "$rd", "jalr $rd, 0($rd)", "%call">;
  def : ViaPc<"tail $symbol", "t1", "jalr zero, 0(t1)", "%call">;
  def : ViaPc<"jump $symbol, $scratch", "$scratch", "jalr zero, 0($scratch)", "%call">;
}

//===-- The system --===//

def : Alias<"fence", "fence iorw, iorw">;
def : Alias<"scall", "ecall">;
def : Alias<"sbreak", "ebreak">;
def : Alias<"sfence.vma", "sfence.vma zero, zero">;
def : Alias<"sfence.vma $rs", "sfence.vma $rs, zero">;
def : Alias<"csrr $rd, $csr", "csrrs $rd, $csr, zero">;
foreach op = ["w", "s", "c"] in {
  def : Alias<"csrr" # op # " $rd, $csr, $imm", "csrr" # op # "i $rd, $csr, $imm">;
  def : Alias<"csr" # op # " $csr, $rs", "csrr" # op # " zero, $csr, $rs">;
  foreach i = ["", "i"] in
    def : Alias<"csr" # op # i # " $csr, $imm", "csrr" # op # "i zero, $csr, $imm">;
}
foreach counter = ["cycle", "time", "instret"] in {
  def : Alias<"rd" # counter # " $rd", "csrrs $rd, " # counter # ", zero">;
  let When = RV32 in def : Alias<"rd" # counter # "h $rd", "csrrs $rd, " # counter # "h, zero">;
}
