il_ps_2_0
dcl_input_position_interp(linear_noperspective) vWinCoord0.xy__
dcl_resource_id(0)_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_output_generic o0
dcl_cb cb0[2]
dcl_literal l0, 0x3f800000, 1, -2, 0.5
sample_resource(0)_sampler(0) r0, vWinCoord0.xy
mov r1, l0.0000
whileloop
  ige r2.x, r1.x, l0.y
  break_logicalnz r2.x
  mad_sat r0.xy_w, r0_abs, cb0[r1.x], r0.wzyx_neg(xz)
  iadd r1.x, r1.x, l0.y
endloop
if_logicalz r1.y
  call 3
else
  mov g[r1.x], r0
endif
mov o0, r0
endmain
func 3
  dp3_ieee r0, r0, r0
  ret
endfunc
end
