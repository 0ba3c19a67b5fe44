il_ps_2_0
; The MD5 digest of a message of one block for each pixel of a column.
; Row y of i0 is a padded message. cb0 has a vector for each of the 64 steps: its constant, its rotation and the
; number of its word.
dcl_input_position_interp(linear_noperspective) v0.xy__
dcl_resource_id(0)_type(2d,unnorm)_fmtx(uint)_fmty(uint)_fmtz(uint)_fmtw(uint)
dcl_cb cb0[64]
dcl_output_generic o0
dcl_literal l0, 0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476
dcl_literal l1, 1, 4, 64, 0

mov r0, l0                           ; a, b, c, d
ftoi r1.0y00, v0                     ; the word's column, the row, and the step
whileloop
  breakc_relop(ge) r1.z, l1.z
  call 1
  mov r1.x, cb0[r1.z].z
  load_resource(0) r3.x, r1
  iadd r2.x, r2.x, r0.x
  iadd r2.x, r2.x, r3.x
  iadd r2.x, r2.x, cb0[r1.z].x
  ishl r3.x, r2.x, cb0[r1.z].y
  ushr r2.x, r2.x, cb0[r1.z].y_neg(xyzw)
  ior r2.x, r2.x, r3.x
  iadd r0.x, r2.x, r0.y
  mov r0, r0.wxyz
  iadd r1.z, r1.z, l1.x
endloop
iadd o0, r0, l0
endmain

; Mixes b, c and d into r2.x, in the way of the step's round.
func 1
  ushr r2.x, r1.z, l1.y
  inot r4, r0
  switch r2.x
    case 0
      and r2.x, r0.y, r0.z
      and r2.y, r4.y, r0.w
      ior r2.x, r2.x, r2.y
      break
    case 1
      and r2.x, r0.w, r0.y
      and r2.y, r4.w, r0.z
      ior r2.x, r2.x, r2.y
      break
    case 2
      ixor r2.x, r0.y, r0.z
      ixor r2.x, r2.x, r0.w
      break
    default
      ior r2.x, r0.y, r4.w
      ixor r2.x, r2.x, r0.z
  endswitch
  ret
endfunc
end
