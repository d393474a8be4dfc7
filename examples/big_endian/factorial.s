; isadef run --defs stack.td factorial.s

    push 1
again:
    get count
    mul
    get count
    push 1
    sub
    dup
    put count
    jnz again
    push 0x10000000
    add
    halt

.data
count: .long 10
