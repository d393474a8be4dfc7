// Meant to add 1 to v0 in each active lane, by passing EXEC as the carry-in. The bits encode,
// but the hardware does not deliver all of EXEC to that operand.
//
//   isadef verify --cpu gfx900 examples/exec_carry.s

count_active:
    v_addc_co_u32 v0, vcc, 0, v0, exec
    s_endpgm
